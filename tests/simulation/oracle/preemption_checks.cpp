#include "tests/simulation/oracle/preemption_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "tests/simulation/oracle/victims.h"

namespace rota::oracle {
namespace {

constexpr Duration kPreemptionDelay = secs(30);
constexpr Duration kLongestPauseInSearching = secs(15);

std::string names_of(const Pods& pods) {
  std::string names;
  for (const SeenPod* pod : pods) names += (names.empty() ? "" : ", ") + pod->name;
  return '{' + names + '}';
}

std::vector<Pods> whole_units(const Picture& picture, const Pods& victims, Coverage& coverage) {
  std::vector<Pods> units;
  for (const SeenPod* victim : victims) {
    Pods unit = fate_sharers(picture, *victim);
    if (unit.size() > 1) {
      const auto goes = [&](const SeenPod* pod) { return std::ranges::count(victims, pod) > 0; };
      coverage.require(victim->group != nullptr ? Check::GroupDiesWhole : Check::GangDiesWhole,
                       std::ranges::all_of(unit, goes),
                       [&] { return fmt::format("{} go, but not all of {}", names_of(victims), names_of(unit)); });
    }
    if (unit.front() == victim) units.push_back(std::move(unit));
  }
  return units;
}

// What the asker lacks for certain, on its nodes or under a limit.
Lack lack_of(const Floor& floor, const Work& asker, const Seats& seats) {
  Lack lack = floor.lack_on_nodes(asker, seats);
  for (int queue = asker.queue(); queue != kNone; queue = kParents[queue]) {
    for (const std::size_t each : kResources) lack[each] = lack[each] || floor.lack_under_max(asker, queue)[each];
  }
  return lack;
}

bool is_enough(Floor floor, const Work& asker, const Seats& seats, const Pods& victims) {
  for (const SeenPod* pod : victims) floor.remove(*pod);
  if (!floor.has_headroom(asker)) return false;
  for (std::size_t index = 0; index < seats.size(); ++index) {
    if (!floor.admits(*asker.members[index], seats[index])) return false;
    floor.add(*asker.members[index], seats[index]);
  }
  return true;
}

// For a moment after a bind or a hand-over, budgets and room can be counted in more than one way.
bool is_in_flux(const SeenPod& pod) {
  return pod.makes_way || (pod.workload().unavailable != kNone && pod.stays() && pod.state != PodState::Running);
}

void check_harm(const Picture& picture, const Licence& licence, const Work& asker, const Pods& victims,
                Coverage& coverage) {
  if (!picture.pods_where(is_in_flux).empty()) return;
  const std::optional<Pods> best = licence.search().best;
  if (!best) return;
  const auto has_budget = [](const SeenPod* pod) { return pod->workload().unavailable != kNone; };
  const bool concerns_budget = std::ranges::any_of(victims, has_budget) || std::ranges::any_of(*best, has_budget);
  // Extras go in an order of their own.
  const auto has_extra = [&picture](const Pods& pods) {
    return std::ranges::any_of(pods, [&picture](const SeenPod* pod) { return is_extra(picture, *pod); });
  };
  Damage done = damage_of(picture, victims);
  if (has_extra(victims) || has_extra(*best)) done.run_time = {};
  coverage.require(concerns_budget ? Check::BudgetCounts : Check::HarmIsLeast, done <= damage_of(picture, *best), [&] {
    return fmt::format("{} takes {}, where {} would do", asker.name(), names_of(victims), names_of(*best));
  });
}

Floor of_those_that_stay(const Picture& picture) {
  Floor floor(picture, [](const SeenPod& pod) { return pod.stays() || pod.makes_way; });
  for (const SeenPod* pod : picture.pods_where([](const SeenPod& each) { return each.won_node != kNone; }))
    floor.remove(*pod);
  return floor;
}

Lack excess_in(const Picture& picture, const Floor& floor, int queue) {
  const Amounts& max = picture.queues[queue].max;
  return {max[0] != kNone && floor.used_in(queue)[0] > max[0], max[1] != kNone && floor.used_in(queue)[1] > max[1]};
}

// Whether the unit brings the queue nearer to its maximum, and not below it, in some resource.
bool can_be_shed(const Picture& picture, Floor floor, const Pods& unit, int queue, bool must_borrow) {
  if (!is_under(unit.front()->app->queue, queue)) return false;
  const Lack excess = excess_in(picture, floor, queue);
  for (const SeenPod* pod : unit) floor.remove(*pod);
  const auto is_eased = [&](std::size_t each) {
    return excess[each] && size_of(unit)[each] > 0 && floor.used_in(queue)[each] >= picture.queues[queue].max[each];
  };
  return std::ranges::any_of(kResources, is_eased) &&
         keep_guarantees(picture, floor, {unit}, queue, excess, must_borrow);
}

}  // namespace

void check_preemption(const Picture& picture, const Work& asker, const Seats& seats, const Pods& victims,
                      Coverage& coverage) {
  const auto require = [&](bool holds, std::string_view but) {
    if (!holds)
      throw Breach(Check::VictimsAreLawful, fmt::format("{} takes {}, but {}", asker.name(), names_of(victims), but));
  };
  const Floor floor = Floor::settled(picture);
  require(is_enough(floor, asker, seats, victims), "will not fit");
  if (victims.empty()) return;
  coverage.count(Check::VictimsAreLawful);
  const std::vector<Pods> units = whole_units(picture, victims, coverage);
  const std::optional<Licence> licence = victims.front()->app->queue == asker.queue()
                                             ? Licence::within_queue(picture, asker)
                                             : Licence::by_guarantee(picture, asker);
  require(licence && asker.first_arrival() + kPreemptionDelay <= picture.now, "has no right to preempt");
  require(std::ranges::all_of(units, [&](const Pods& unit) { return licence->reaches(unit); }),
          "one is out of its reach");
  require(licence->keeps_guarantees(units, lack_of(floor, asker, seats), /*must_borrow=*/false), "breaks a guarantee");
  check_harm(picture, *licence, asker, victims, coverage);
}

void check_won_room(const Picture& picture, const Work& newcomer, const Seats& seats, Coverage& coverage) {
  if (newcomer.first().won_node != kNone) return;
  for (const SeenPod* winner : picture.pods_where([](const SeenPod& pod) { return pod.won_node != kNone; })) {
    Floor floor = Floor::settled(picture);
    floor.remove(*winner);
    const auto has_its_room = [&] { return floor.admits(*winner, winner->won_node) && floor.has_headroom({{winner}}); };
    if (!has_its_room()) continue;
    floor.add(newcomer, seats);
    coverage.require(Check::WonRoomIsKept, has_its_room(),
                     [&] { return fmt::format("{} spoils the room that {} has won", newcomer.name(), winner->name); });
  }
}

void check_quota_victim(const Picture& picture, const SeenPod& victim, Coverage& coverage) {
  const Pods unit = fate_sharers(picture, victim);
  const Floor floor = of_those_that_stay(picture);
  bool is_lawful = false;
  for (int queue = victim.app->queue; queue != kNone; queue = kParents[queue]) {
    is_lawful = is_lawful || can_be_shed(picture, floor, unit, queue, /*must_borrow=*/false);
  }
  coverage.require(Check::SheddingIsLawful, is_lawful && have_run_enough(picture, unit, picture.now),
                   [&] { return names_of(unit) + " may not be shed"; });
}

void check_askers(const Picture& picture, const std::vector<Work>& waiting, Time since, Coverage& coverage) {
  const bool has_hung_pods = !picture.pods_where([&](const SeenPod& pod) { return picture.is_overdue(pod); }).empty();
  if (has_hung_pods) {
    const bool awaits_others = !picture.pods_where([&](const SeenPod& pod) { return picture.is_leaving(pod); }).empty();
    coverage.require(Check::HungVictimIsGivenUp, awaits_others || !picture.has_preemptors(),
                     [] { return "room is still set aside, though only overdue pods are terminating"; });
  }
  if (since + kLongestPauseInSearching > picture.now) return;
  const SeenPod* last = nullptr;
  for (const Work& asker : waiting) {
    if (asker.first().won_node != kNone || asker.arrived() + kPreemptionDelay > picture.now) continue;
    if (last != nullptr && last->set == asker.first().set) continue;
    last = &asker.first();
    for (const auto& licence : {Licence::by_guarantee(picture, asker), Licence::within_queue(picture, asker)}) {
      const Licence::Search search = licence ? licence->search() : Licence::Search();
      if (!search.is_done) continue;
      // Work that needs no victim may be waiting for a holder.
      coverage.require(Check::WayIsFound, !search.best || search.best->empty(), [&] {
        return fmt::format("{} waits, and could take {}", asker.name(), names_of(*search.best));
      });
    }
  }
}

void check_excess(const Picture& picture, Time since, Coverage& coverage) {
  if (since + secs(kQuotaDelay) > picture.now || picture.queues == picture.setup.queues) return;
  const Floor floor = of_those_that_stay(picture);
  for (int queue = 0; queue < kQueues; ++queue) {
    if (excess_in(picture, floor, queue) == Lack{}) continue;
    for (const Pods& unit : all_units(picture)) {
      if (picture.queues[unit.front()->app->queue].disabled || !have_run_enough(picture, unit, picture.now)) continue;
      coverage.require(Check::ExcessIsShed, !can_be_shed(picture, floor, unit, queue, /*must_borrow=*/true), [&] {
        return fmt::format("{} stays above its maximum, and {} could go", kPaths[queue], names_of(unit));
      });
    }
  }
}

}  // namespace rota::oracle
