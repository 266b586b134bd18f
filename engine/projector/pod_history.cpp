#include "engine/projector/pod_history.h"

#include <algorithm>
#include <tuple>

#include "engine/projector/apply.h"
#include "engine/projector/books.h"
#include "engine/projector/gang_history.h"
#include "engine/projector/summary.h"

namespace rota::pod_history {
namespace {

// Moves the tally that matches to the end, or puts `fresh` there.
template <typename Tally, typename Matches>
Tally& newest_tally(std::vector<Tally>& tallies, Tally fresh, Matches matches) {
  auto found = std::ranges::find_if(tallies, matches);
  if (found != tallies.end()) {
    std::rotate(found, std::next(found), tallies.end());
    return tallies.back();
  }
  if (tallies.size() >= kMostTallies) tallies.erase(tallies.begin());
  return tallies.emplace_back(std::move(fresh));
}

void note_end(Pod& pod, const PodEnd& end) {
  EndTally& tally = newest_tally(pod.app->ends, {.end = end}, [&](const EndTally& each) { return each.end == end; });
  ++tally.pods;
  tally.last_pod = qualified_name(pod.spec);
}

bool is_executor(const Pod& pod) { return pod.spec.labels.get("spark-role") == "executor"; }

std::string_view controller_of(const Pod& pod) {
  const auto found = std::ranges::find_if(*pod.spec.owners, &Owner::controller);
  return found == pod.spec.owners->end() ? std::string_view() : found->uid;
}

Losses* find_losses(App& app, std::string_view controller) {
  const auto found = std::ranges::find(app.losses, controller, &Losses::controller_uid);
  return found == app.losses.end() ? nullptr : &*found;
}

void note_replacement(Pod& pod) {
  const std::string_view controller = controller_of(pod);
  Losses* losses = controller.empty() && !pod.returned ? nullptr : find_losses(*pod.app, controller);
  if (losses == nullptr) return;
  --(losses->failed > 0 ? losses->failed : losses->deleted);
  std::erase_if(pod.app->losses, [](const Losses& each) { return each.failed + each.deleted == 0; });
}

// A controller may replace a pod as soon as it is Terminating, so the loss counts from then.
void note_loss(Pod& pod, PodState to) {
  App& app = *pod.app;
  if (pod.is_over_its_limit() && pod.state == PodState::Terminating) return;
  const bool failed = to == PodState::Failed || to == PodState::Lost || pod.is_over_its_limit();
  if (!failed && to != PodState::Terminating && to != PodState::Deleted) return;
  const std::string_view controller = controller_of(pod);
  Losses* losses = find_losses(app, controller);
  if (pod.state == PodState::Terminating) {
    if (!failed || losses == nullptr || losses->deleted == 0) return;
    --losses->deleted;
  }
  if (losses == nullptr) losses = &app.losses.emplace_back(Losses{.controller_uid = std::string(controller)});
  ++(failed ? losses->failed : losses->deleted);
}

Resources held_until(const Pod& pod, Time end) {
  Resources milliseconds = *pod.accrued;
  milliseconds.add(pod.request(), (end - pod.accrued_until).count());
  return milliseconds;
}

void bill(const State& state, Pod& pod, Time end) {
  const std::string_view type = instance_type_of(pod.node->spec.labels, state.config->settings.instance_type_label);
  const auto key_of = [](const UsageEntry& entry) {
    return std::tuple<UsageKind, std::string_view>(entry.kind, entry.instance_type);
  };
  const std::tuple key(usage_kind(pod), type);
  std::vector<UsageEntry>& usage = pod.app->usage;
  auto entry = std::ranges::lower_bound(usage, key, {}, key_of);
  if (entry == usage.end() || key_of(*entry) != key) {
    entry = usage.insert(entry, {.kind = usage_kind(pod), .instance_type = std::string(type)});
  }
  entry->milliseconds += held_until(pod, end);
  pod.accrued = {};
}

void add_move_to_totals(State& state, const Pod& pod, const PodMoved& move) {
  if (is_holding(pod.state) && is_holding(move.to) && move.cause != Cause::BoundByOther) return;
  books::add_to_totals(state, pod.app->queue, [&pod, &move](Totals& totals) {
    if (move.to == PodState::Allocated && !pod.ever_allocated) ++totals.pods_allocated;
    if (!is_live(move.to) && pod.ever_allocated && !pod.returned) ++totals.pods_released;
    if (move.to == PodState::Rejected) ++totals.pods_rejected;
    if (move.cause == Cause::BindRefused) ++totals.binds_refused;
    if (move.to == PodState::Bound && move.cause == Cause::BoundByOther && !move.late) ++totals.binds_by_others;
  });
}

}  // namespace

void note_arrival(Pod& pod) {
  App& app = *pod.app;
  gang_history::note_arrival(pod);
  if (pod.spec.placeholder) return;
  if (app.spec->is_vouched && (!pod.spec.is_vouched || !pod.spec.user.empty())) app.is_shared = true;
  const std::string& originator = app.spec->originator_uid;
  if (pod.spec.uid == originator && !pod.returned) app.only_executors = true;
  app.only_executors = app.only_executors && is_executor(pod);
  if (pod.spec.uid == originator) {
    app.originator_end.reset();
  } else if (std::ranges::find(*pod.spec.owners, originator, &Owner::uid) == pod.spec.owners->end()) {
    app.originator_owns_all = false;
  }
  note_replacement(pod);
}

void note_move(State& state, Pod& pod, const PodMoved& move) {
  App& app = *pod.app;
  if (is_holding(pod.state) && !is_holding(move.to)) bill(state, pod, billed_until(pod, move, state.time));
  gang_history::note_move(pod, move.to);
  if (pod.spec.placeholder) return;
  add_move_to_totals(state, pod, move);
  note_loss(pod, move.to);
  if (move.end && !is_live(move.to) && move.to != PodState::Succeeded) note_end(pod, *move.end);
  if (is_live(move.to) || pod.spec.uid != app.spec->originator_uid) return;
  app.originator_end = pod.is_over_its_limit() ? PodState::Failed : move.to;
}

void note_preemption(Pod& pod) {
  const Doom& doom = *pod.doom;
  const auto matches = [&](const PreemptorTally& each) {
    return each.app == doom.beneficiary_app && each.rule == doom.rule;
  };
  ++newest_tally(pod.app->preemptors, {doom.beneficiary_app, doom.rule}, matches).pods;
  ++pod.app->pods_preempted;
}

void note_resize(Pod& pod, Time now) {
  pod.accrued = Shared(held_until(pod, now));
  pod.accrued_until = now;
}

}  // namespace rota::pod_history
