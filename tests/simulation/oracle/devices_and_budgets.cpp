#include "tests/simulation/oracle/devices_and_budgets.h"

#include <algorithm>

#include "tests/simulation/seeded/dice.h"

namespace rota::oracle {

void add_devices(std::uint64_t seed, Setup& setup) {
  if (!has_drivers_for_gpus(seed)) return;
  Dice dice(seed * 5 + 2);
  for (Machine& node : setup.nodes) node.has_driver = !dice.one_in(5);
  for (Workload& workload : setup.workloads) {
    for (PodSet& set : workload.sets) {
      set.claims = !dice.one_in(4);
      // Placeholders hold no devices.
      if (workload.is_gang()) set.size[1] = 0;
    }
  }
}

void add_budgets(std::uint64_t seed, Setup& setup) {
  if (seed / kFirstSeedWithBudgets % 2 == 0 || setup.workloads.empty()) return;
  Dice dice(seed * 7 + 3);
  if (dice.one_in(2)) setup.queues[kRoot].half_life = 600 * dice.between(1, 6);
  int queue = dice.one_of(setup.workloads).queue;
  if (kParents[queue] == kOrg && dice.one_in(2)) queue = kOrg;
  const auto has_gang = [queue](const Workload& each) {
    return is_under(each.queue, queue) && (each.is_gang() || each.is_group());
  };
  const bool has_moves = std::ranges::count(setup.instructions, CommandKind::Move, &Instruction::kind) > 0;
  if (queue == kTeam || has_moves || std::ranges::any_of(setup.workloads, has_gang)) return;
  setup.queues[queue].budget = dice.between(5, 100);
  Tree queues = setup.queues;
  for (const Upset& upset : setup.upsets) {
    if (upset.queue != kNone) apply_to(queues, upset);
  }
  const int last = setup.upsets.empty() ? 5 : setup.upsets.back().at;
  setup.upsets.push_back({.at = last + 10 * dice.between(10, 60), .queue = queue, .max = queues[queue].max});
}

}  // namespace rota::oracle
