#include "tests/simulation/oracle/instruction_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "tests/simulation/oracle/floor.h"

namespace rota::oracle {

void check_not_stopped(const Picture& picture, const Work& work, Coverage& coverage) {
  if (!picture.last_command) return;
  coverage.require(Check::StoppedWorkStays, !picture.is_stopped(work.app()),
                   [&] { return work.name() + " gets room, though it is paused, held or out of budget"; });
}

void check_top_goes_first(const Picture& picture, const Work& work, Coverage& coverage) {
  if (!picture.last_command || picture.has_preemptors()) return;
  for (const Work& other : picture.waiting_work()) {
    if (other.queue() != work.queue() || other.app().top <= work.app().top || work.mends()) continue;
    // A gang's search is paced, and another leaf's holder may keep out the one and let the other pass.
    const auto is_elsewhere = [&](const auto& holder) { return holder.first != work.queue(); };
    if (other.workload().is_gang() || other.is_searched_for() || other.has_affinity() ||
        std::ranges::any_of(picture.holders, is_elsewhere))
      continue;
    coverage.require(Check::TopGoesFirst, !Floor::as_it_is(picture).fits(other), [&] {
      return fmt::format("{} is placed, though {} was put first and fits", work.name(), other.name());
    });
  }
}

void check_stopped_work(const Picture& picture, Coverage& coverage) {
  for (const auto& [id, each] : picture.pods) {
    const SeenPod& pod = each;
    if (!picture.is_stopped(*pod.app)) continue;
    const auto is_its = [&](const auto& holder) { return holder.second.pod == pod.id; };
    coverage.require(Check::StoppedWorkKeepsNoRoom,
                     pod.won_node == kNone && std::ranges::none_of(picture.holders, is_its),
                     [&] { return pod.name + " keeps room, though it is paused, held or out of budget"; });
    if (pod.workload().gang_timeout == 0) continue;
    coverage.require(Check::StoppedClockStands, !pod.app->deadline, [&] {
      return "the clock of " + pod.workload().name() + " runs, though it is paused, held or out of budget";
    });
  }
}

}  // namespace rota::oracle
