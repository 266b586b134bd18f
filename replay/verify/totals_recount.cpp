#include "replay/verify/totals_recount.h"

#include <fmt/core.h>

#include <utility>

#include "engine/model/overloaded.h"

namespace rota {

TotalsRecount::TotalsRecount(const State& base)
    : totals_(base.totals), nodes_removed_(base.nodes_removed), gaps_(base.gaps) {
  for (const auto& [id, pod] : base.pods) {
    if (pod.is_foreign() || pod.spec.placeholder) continue;
    const bool is_lost = pod.state == PodState::Lost;
    if (is_lost || is_live(pod.state)) pods_[id] = {pod.ever_allocated, is_lost || pod.returned, pod.ever_preempted};
  }
}

void TotalsRecount::add(const Frame& frame) {
  forgotten_ = {};
  Seq seq = frame.first_seq;
  const Overloaded count{
      [&](const AppSubmitted&) { ++totals_.apps_entered[index_of(AppState::New)]; },
      [&](const AppMoved& move) { ++totals_.apps_entered[index_of(move.to)]; },
      [&](const PodAdded& added) { add_pod(PodId{seq}, added); },
      [&](const PodMoved& move) { add_move(move); },
      [&](const PodDoomed& doomed) { add_doom(doomed); },
      [&](const PodForgotten& forgotten) { forget(forgotten.pod); },
      [&](const NodeRemoved&) { ++nodes_removed_; },
      [&](const GangBroken&) { ++totals_.gang_members_lost; },
      [&](const Gap&) { ++gaps_; },
      [](const OneOf<SchedulerAttached, Away, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved,
                     QuotaDeadlineSet, NodeAdded, NodeUpdated, ShapeDefined, AppRegrouped, ForeignPodAdded, PodUpdated,
                     ReservationSet, VolumePlanSet, WaitingSet, GangMoved, GangDeadlineSet, PlaceholderOrdered,
                     LimitLowered, PodOverdue, HolderSet, CommandGiven, CommandLapsed, RunTimeReset, GroupDefined,
                     GroupTermsSet, GroupRemoved, PodJoined, PodPicked, RoomHoldSet, BindsWithheld, GroupClockSet,
                     AppPlaced, DevicePlanSet, ClaimReleaseOrdered, ClaimReleased, BudgetMarked> auto&) {},
  };
  for (const Event& event : frame.events) {
    std::visit(count, event);
    ++seq;
  }
}

void TotalsRecount::add_pod(PodId id, const PodAdded& added) {
  if (added.spec.placeholder) return;
  pods_[id] = added.returns ? Counted{true, true, forgotten_.preempted} : Counted();
}

void TotalsRecount::add_move(const PodMoved& move) {
  const auto pod = pods_.find(move.pod);
  if (pod == pods_.end()) return;
  Counted& counted = pod->second;
  if (move.to == PodState::Allocated && !std::exchange(counted.allocated, true)) ++totals_.pods_allocated;
  if (move.to == PodState::Rejected) ++totals_.pods_rejected;
  if (move.cause == Cause::BindRefused) ++totals_.binds_refused;
  if (is_live(move.to)) return;
  if (counted.allocated && !std::exchange(counted.released, true)) ++totals_.pods_released;
  if (move.to != PodState::Lost) pods_.erase(pod);
}

void TotalsRecount::add_doom(const PodDoomed& doomed) {
  const auto pod = pods_.find(doomed.pod);
  if (pod == pods_.end() || doomed.doom->cause != Cause::Preempted) return;
  if (!std::exchange(pod->second.preempted, true)) ++totals_.pods_preempted;
}

void TotalsRecount::forget(PodId id) {
  if (const auto pod = pods_.extract(id)) forgotten_ = pod.mapped();
}

std::vector<std::string> TotalsRecount::differences(const State& state) const {
  std::vector<std::string> faults;
  const auto compare = [&](std::int64_t kept, std::int64_t counted, std::string_view what,
                           std::string_view which = {}) {
    if (kept == counted) return;
    faults.push_back(fmt::format("the state counts {} {}{}, but the events give {}", kept, what, which, counted));
  };
  const Totals& kept = state.totals;
  for (std::size_t index = 0; index < kept.apps_entered.size(); ++index) {
    compare(kept.apps_entered[index], totals_.apps_entered[index], "entries into ", kNames<AppState>[index]);
  }
  compare(kept.pods_allocated, totals_.pods_allocated, "pods ever allocated");
  compare(kept.pods_released, totals_.pods_released, "pods released");
  compare(kept.pods_rejected, totals_.pods_rejected, "pods rejected");
  compare(kept.pods_preempted, totals_.pods_preempted, "pods preempted");
  compare(kept.gang_members_lost, totals_.gang_members_lost, "lost members of gangs");
  compare(kept.binds_refused, totals_.binds_refused, "refused binds");
  compare(state.nodes_removed, nodes_removed_, "removed nodes");
  compare(state.gaps, gaps_, "gaps");
  return faults;
}

}  // namespace rota
