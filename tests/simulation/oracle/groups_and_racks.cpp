#include "tests/simulation/oracle/groups_and_racks.h"

#include <algorithm>

#include "tests/simulation/seeded/dice.h"

namespace rota::oracle {
namespace {

constexpr std::uint64_t kSeedsInRound = 2500;

void make_a_group_of(Workload& workload, Dice& dice) {
  int pods = 0;
  for (const PodSet& set : workload.sets) pods += set.count;
  workload.minimum = std::max(pods - dice.one_of<int>({0, 0, 0, 1, 2}), 1);
  workload.again_at = 0;
  if (dice.one_in(2)) workload.gang_timeout = 0;
  // A Job would replace its pods until it fails.
  if (workload.form == Form::Job) workload.hard = false;
}

void require_levels(Workload& workload, Dice& dice) {
  const auto some_level = [&dice] { return dice.one_of<Level>({Level::Zone, Level::Rack, Level::Rack, Level::Node}); };
  workload.is_one_set = workload.sets.size() > 1 && dice.one_in(2);
  const Level common = some_level();
  for (PodSet& set : workload.sets) {
    set.within = workload.is_one_set ? common : dice.one_in(4) ? Level::Cluster : some_level();
  }
}

}  // namespace

void add_groups_and_racks(std::uint64_t seed, Setup& setup) {
  if (seed % kSeedsInRound < kFirstSeedWithGroups) return;
  Dice dice(seed * 3 + 1);
  const bool has_racks = setup.nodes.size() > 1 && !dice.one_in(3);
  for (Machine& node : setup.nodes) {
    if (has_racks && !dice.one_in(8)) node.rack = dice.one_of<int>({0, 0, 1});
  }
  for (int queue = 1; queue < kTeam; ++queue) {
    QueueRules& rules = setup.queues[queue];
    rules.splits_groups = queue != kOrg && !rules.whole_gang && dice.one_in(6);
  }
  for (Workload& workload : setup.workloads) {
    const bool is_chosen = workload.is_gang() ? !dice.one_in(4) : dice.one_in(2);
    if (workload.form != Form::Driver && is_chosen) make_a_group_of(workload, dice);
    const bool may_ask = workload.is_gang() || workload.is_group() || workload.form == Form::Pods;
    if (has_racks && may_ask && !dice.one_in(3)) require_levels(workload, dice);
  }
}

}  // namespace rota::oracle
