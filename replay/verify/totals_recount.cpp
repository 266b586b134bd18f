#include "replay/verify/totals_recount.h"

#include <fmt/core.h>

#include <utility>

#include "engine/model/overloaded.h"

namespace rota {

TotalsRecount::TotalsRecount(const State& base)
    : totals_(base.totals), nodes_removed_(base.nodes_removed), gaps_(base.gaps) {
  for (const auto& [id, pod] : base.pods) {
    if (is_live(pod.state) && !pod.is_foreign() && !pod.spec.placeholder) ever_allocated_[id] = pod.ever_allocated;
  }
}

void TotalsRecount::add(const Frame& frame) {
  Seq seq = frame.first_seq;
  const Overloaded count{[&](const AppSubmitted&) { ++totals_.apps_entered[index_of(AppState::New)]; },
                         [&](const AppMoved& move) { ++totals_.apps_entered[index_of(move.to)]; },
                         [&](const PodAdded& added) {
                           if (!added.spec.placeholder) ever_allocated_[PodId{seq}] = added.returns;
                         },
                         [&](const PodMoved& move) { add_move(move); },
                         [&](const PodDoomed& doomed) {
                           if (doomed.doom->cause == Cause::Preempted && ever_allocated_.contains(doomed.pod))
                             ++totals_.pods_preempted;
                         },
                         [&](const NodeRemoved&) { ++nodes_removed_; },
                         [&](const Gap&) { ++gaps_; },
                         [](const auto&) {}};
  for (const Event& event : frame.events) {
    std::visit(count, event);
    ++seq;
  }
}

void TotalsRecount::add_move(const PodMoved& move) {
  const auto pod = ever_allocated_.find(move.pod);
  if (pod == ever_allocated_.end()) return;
  if (move.to == PodState::Allocated && !std::exchange(pod->second, true)) ++totals_.pods_allocated;
  if (move.to == PodState::Rejected) ++totals_.pods_rejected;
  if (move.cause == Cause::BindRefused) ++totals_.binds_refused;
  if (is_live(move.to)) return;
  if (pod->second) ++totals_.pods_released;
  ever_allocated_.erase(pod);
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
  compare(kept.binds_refused, totals_.binds_refused, "refused binds");
  compare(state.nodes_removed, nodes_removed_, "removed nodes");
  compare(state.gaps, gaps_, "gaps");
  return faults;
}

}  // namespace rota
