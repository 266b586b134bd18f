#include "engine/projector/apply.h"
#include "engine/projector/books.h"
#include "engine/projector/folds.h"
#include "engine/projector/metering.h"
#include "engine/projector/pod_history.h"
#include "engine/projector/run_times.h"

namespace rota::folds {
namespace {

using books::Entry;

Pod& live_pod(State& state, PodId id) {
  Pod& pod = books::existing(state.pods, id, "pod");
  ROTA_CHECK(is_live(pod.state), "pod " + qualified_name(pod.spec) + " has ended");
  return pod;
}

void charge(State& state, Pod& pod) {
  books::charge_pod(state, pod, Entry::In);
  if (pod.app == nullptr || !is_holding(pod.state)) return;
  App& app = *pod.app;
  if (app.placeholder_allocated.empty()) {
    app.peak.raise_to(app.allocated);
  } else {
    app.peak.raise_to(app.allocated + app.placeholder_allocated);
  }
}

Pod& create_pod(State& state, ShapeId shape, const PodSpec& spec) {
  Pod& pod = books::define(state, state.pods, "pod");
  pod.shape_id = shape;
  pod.spec = spec;
  // Format 1 logged no run time.
  if (spec.always_recreated) pod.spec.run_time.restarts_always = true;
  pod.taken_in = state.time;
  const bool is_new = state.pods_by_uid.emplace(pod.spec.uid, &pod).second;
  ROTA_CHECK(is_new, "two pods have the UID " + spec.uid);
  return pod;
}

void enter_books(State& state, Pod& pod) {
  books::link_pod(state, pod, Entry::In);
  books::count_pod(state, pod, Entry::In);
  charge(state, pod);
}

void set_reservation(State& state, Pod& pod, NodeId node, ReservationKind kind) {
  books::book_reservation(state, pod, Entry::Out);
  pod.reserved_node_id = node;
  pod.reservation = node == NodeId::None ? ReservationKind() : kind;
  books::book_reservation(state, pod, Entry::In);
}

void cut_to_tombstone(State& state, Pod& pod) {
  books::link_pod(state, pod, Entry::Out);
  pod.shape_id = ShapeId::None;
  pod.spec.labels = {};
  pod.spec.owners = {};
  pod.spec.claims = {};
  pod.doom = {};
}

void update_record(Pod& pod, const PodMoved& event, Time now) {
  pod.state = event.to;
  pod.cause = event.cause;
  const bool keeps_detail = event.to == PodState::Pending || event.to == PodState::Rejected;
  pod.detail = keeps_detail && !event.detail.empty() ? Shared(event.detail) : Shared<std::string>();
  pod.retry_at = event.retry_at;
  if (event.retry_at) ++pod.refusals;
  pod.volume_plan = {};
  pod.awaits_claims = false;
  if (event.to == PodState::Pending) pod.pick = Pick::None;
  pod.terminating_since = event.to == PodState::Terminating ? now : Time();
  pod.overdue = false;
  pod.end = event.end;
  if (!is_holding(event.to)) {
    pod.node_id = NodeId::None;
    pod.device_plan = {};
  } else if (event.node != NodeId::None) {
    pod.node_id = event.node;
  }
  if (event.to == PodState::Allocated) {
    pod.ever_allocated = true;
    pod.allocated = pod.accrued_until = now;
  }
  if (event.to == PodState::Bound) pod.bound = earliest(now, event.cluster_time);
}

// Of a live pod that is about to stop waiting, or to leave its node.
void note_departure(const State& state, Pod& pod) {
  Queue* leaf = pod.app != nullptr ? pod.app->queue : nullptr;
  if (pod.state == PodState::Pending) {
    if (leaf != nullptr && leaf->holder && leaf->holder->pod == pod.id) books::set_holder(state, *leaf, {});
    return;
  }
  pod.node->last_vacated = state.time;
  for (Queue* queue = leaf; queue != nullptr; queue = queue->parent) queue->last_vacated = state.time;
}

void meter_move(const State& state, const Pod& pod, const PodMoved& move) {
  if (pod.app == nullptr || is_holding(pod.state) == is_holding(move.to)) return;
  if (is_holding(move.to)) {
    metering::note_start(state, pod, move.late);
  } else {
    metering::note_end(state, pod, billed_until(pod, move, state.time), move.late);
  }
}

}  // namespace

void fold(State& state, const ShapeDefined& event) { books::define(state, state.shapes, "shape").spec = event.shape; }

void fold(State& state, const PodAdded& event) {
  ROTA_CHECK(event.app != AppId::None, "pod " + qualified_name(event.spec) + " names no application");
  Pod& pod = create_pod(state, event.shape, event.spec);
  pod.app_id = event.app;
  pod.ever_allocated = pod.returned = event.returns;
  const std::optional<PodRecord>& before = state.forgotten_lost_pod;
  pod.ever_preempted = event.returns && before && before->ever_preempted;
  enter_books(state, pod);
  join_group(state, pod, event.group);
  run_times::note_arrival(pod);
  pod_history::note_arrival(pod);
}

void fold(State& state, const ForeignPodAdded& event) {
  Pod& pod = create_pod(state, event.shape, event.spec);
  pod.state = PodState::Running;
  pod.cause = Cause::Adopted;
  pod.node_id = event.node;
  pod.bound = pod.allocated = pod.accrued_until = state.time;
  enter_books(state, pod);
}

void fold(State& state, const PodUpdated& event) {
  Pod& pod = live_pod(state, event.pod);
  pod.spec.labels = event.labels;
  pod.spec.spared = event.spared;
  if (!event.task_group.empty()) pod.spec.task_group = event.task_group;
  if (event.shape == pod.shape_id) return;
  if (pod.app != nullptr && is_holding(pod.state)) {
    if (state.meters) metering::note_resize(state, pod, *books::existing(state.shapes, event.shape, "shape").spec);
    pod_history::note_resize(pod, state.time);
  }
  books::charge_pod(state, pod, Entry::Out);
  books::use_shape(state, pod, Entry::Out);
  pod.shape_id = event.shape;
  books::use_shape(state, pod, Entry::In);
  charge(state, pod);
}

void fold(State& state, const LimitLowered& event) { run_times::lower(live_pod(state, event.pod), event.run_time); }

void fold(State& state, const PodMoved& event) {
  Pod& pod = books::existing(state.pods, event.pod, "pod");
  ROTA_CHECK(is_legal(pod.state, event.to), "pod " + qualified_name(pod.spec) + " cannot go from " +
                                                std::string(name_of(pod.state)) + " to " +
                                                std::string(name_of(event.to)));
  if (state.meters) meter_move(state, pod, event);
  if (pod.app != nullptr) pod_history::note_move(state, pod, event);
  if (pod.app != nullptr && !is_live(event.to)) run_times::note_end(state, pod, event);
  if (pod.reserved_node != nullptr) set_reservation(state, pod, NodeId::None, {});
  const bool charge_stays =
      is_holding(pod.state) && is_holding(event.to) && (event.node == NodeId::None || event.node == pod.node_id);
  if (!charge_stays) note_departure(state, pod);

  books::count_pod(state, pod, Entry::Out);
  if (!charge_stays) books::charge_pod(state, pod, Entry::Out);
  books::count_member(pod, Entry::Out);
  update_record(pod, event, state.time);
  books::count_member(pod, Entry::In);
  if (!is_live(event.to)) {
    cut_to_tombstone(state, pod);
    return;
  }
  books::count_pod(state, pod, Entry::In);
  if (!charge_stays) charge(state, pod);
}

void fold(State& state, const PodForgotten& event) {
  Pod& pod = books::existing(state.pods, event.pod, "pod");
  ROTA_CHECK(!is_live(pod.state), "pod " + qualified_name(pod.spec) + " is forgotten while it is live");
  if (pod.state == PodState::Lost) state.forgotten_lost_pod.emplace(pod);
  books::book_member(state, pod, Entry::Out);
  state.pods_by_uid.erase(pod.spec.uid);
  state.pods.erase(event.pod);
}

void fold(State& state, const PodDoomed& event) {
  Pod& pod = live_pod(state, event.pod);
  ROTA_CHECK(pod.app != nullptr && !pod.doom && event.doom, "pod " + qualified_name(pod.spec) + " cannot be doomed");
  const bool holding = is_holding(pod.state);
  if (holding) books::charge_pod(state, pod, Entry::Out);
  pod.doom = event.doom;
  if (holding) books::charge_pod(state, pod, Entry::In);
  if (pod.is_victim() && !pod.spec.placeholder && !pod.ever_preempted) {
    pod.ever_preempted = true;
    pod_history::note_preemption(pod);
    books::add_to_totals(state, pod.app->queue, [](Totals& totals) { ++totals.pods_preempted; });
  }
  if (event.doom->cause == Cause::Replaced) live_pod(state, event.doom->beneficiary).took_placeholder = true;
}

void fold(State& state, const RunTimeReset& event) { run_times::reset(live_pod(state, event.pod), event.run_time); }

void fold(State& state, const PodOverdue& event) {
  Pod& pod = live_pod(state, event.pod);
  ROTA_CHECK(pod.state == PodState::Terminating, "pod " + qualified_name(pod.spec) + " is not Terminating");
  pod.overdue = true;
}

void fold(State& state, const ReservationSet& event) {
  Pod& pod = live_pod(state, event.pod);
  ROTA_CHECK(pod.state == PodState::Pending, "pod " + qualified_name(pod.spec) + " reserves but is not Pending");
  set_reservation(state, pod, event.node, event.kind);
}

void fold(State& state, const VolumePlanSet& event) {
  Pod& pod = live_pod(state, event.pod);
  ROTA_CHECK(pod.state == PodState::Allocated, "pod " + qualified_name(pod.spec) + " is not Allocated");
  pod.volume_plan = event.plan;
}

}  // namespace rota::folds
