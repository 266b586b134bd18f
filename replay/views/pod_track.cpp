#include "replay/views/pod_track.h"

#include <algorithm>

#include "replay/views/first_wait.h"
#include "replay/views/pod_ends.h"
#include "replay/views/pods.h"
#include "replay/views/units.h"
#include "replay/views/waiting_since.h"

namespace rota {

void write_preemption(JsonWriter& json, const Preemption& preemption) {
  json.begin_object()
      .field("time", format_time(preemption.time))
      .field_if_set("seq", preemption.seq)
      .field("rule", name_of(preemption.rule))
      .field_if_set("application", preemption.application)
      .field_if_set("instance", static_cast<Seq>(preemption.instance))
      .field_if_set("pod", preemption.pod)
      .field_if_set("hidden", preemption.is_hidden)
      .end_object();
}

PodTrack::PodTrack(const PodSpec& pod, Time waiting_since, Seq seq)
    : spec(pod), steps{{.time = waiting_since, .seq = seq}} {}

PodTrack::PodTrack(const Pod& pod) : PodTrack(pod.spec, waiting_since(pod), 0) {
  node = pod.node_id;
  end = pod.end;
  if (pod.doom || pod.state == PodState::Terminating) {
    cause = pod.doom ? pod.doom->cause : pod.cause;
    cause_message = describe(*cause);
  }
  if (!is_holding(pod.state)) return;
  allocated = pod.allocated;
  bound = pod.bound;
  steps.push_back({end_of_wait(steps.front().time, pod.allocated, bound), pod.state});
}

void PodTrack::follow(const PodMoved& move, Seq seq, Time time) {
  if (move.to == PodState::Pending) allocated.reset();
  if (move.to == PodState::Allocated) allocated = time;
  if (move.to == PodState::Bound) bound = earliest(time, move.cluster_time);
  // A pod that came with its node has had it since before the log says so.
  if (move.to == PodState::Bound && move.cluster_time && steps.size() >= 2) {
    steps.back().time = end_of_wait(steps[steps.size() - 2].time, steps.back().time, move.cluster_time);
  }
  if (!is_live(move.to)) {
    const Time soonest = allocated.value_or(steps.back().time);
    ended = move.late && move.cluster_time ? std::clamp(*move.cluster_time, soonest, time) : time;
  }
  if (move.node != NodeId::None || move.to == PodState::Pending) node = move.node;
  end = move.end;
  steps.push_back({ended.value_or(time), move.to, describe_move(move), seq});
  if (move.to < PodState::Terminating || (cause && cause != move.cause)) return;
  cause = move.cause;
  cause_message = steps.back().reason;
}

void PodTrack::write(JsonWriter& json, Time now) const {
  const Time began = steps.front().time;
  const Time placed = end_of_wait(began, allocated.value_or(ended.value_or(now)), allocated ? bound : std::nullopt);
  json.field("id", qualified_name(spec)).field("namespace", spec.name_space);
  json.field_if_set("placeholder", spec.placeholder);
  json.key("waitedSeconds").raw(exact_seconds(placed - began));
  if (allocated) json.key("heldSeconds").raw(exact_seconds(ended.value_or(now) - *allocated));
  write_run_time(json, spec.run_time);
  write_end(json, *end);
  if (cause) json.field("cause", name_of(*cause)).field("causeMessage", cause_message);
  if (preemption) write_preemption(json.key("preemption"), *preemption);
  json.key("states").begin_array();
  for (const Step& step : steps) {
    json.begin_object().field("time", format_time(step.time)).field("state", name_of(step.state));
    json.field_if_set("reason", step.reason).field_if_set("seq", step.seq).end_object();
  }
  json.end_array();
}

}  // namespace rota
