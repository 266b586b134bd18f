#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "replay/audit/commands.h"
#include "replay/audit/transition.h"
#include "replay/explain/story.h"
#include "replay/views/pod_ends.h"
#include "replay/views/waiting_since.h"

// The part of a story that follows single pods.

namespace rota::audit {

std::string describe_doom(const Doom& doom, const Shared<Directive>& cancellation) {
  if (doom.cause == Cause::Cancelled) return describe_command(CommandKind::Cancel, cancellation);
  std::string text = describe(doom.cause);
  if (!doom.beneficiary_name.empty()) {
    text += fmt::format(", for {} of application {}", doom.beneficiary_name, doom.beneficiary_app);
  }
  if (doom.rule != PreemptionRule::None) text += fmt::format(" (rule: {})", name_of(doom.rule));
  return text;
}

void Story::recall_pod(const Pod& pod) {
  PodStory& story = pods_[pod.id] = {.name = qualified_name(pod.spec),
                                     .uid = pod.spec.uid,
                                     .placeholder = pod.spec.placeholder,
                                     .shape = pod.shape_id,
                                     .state = pod.state,
                                     .node = pod.node_id,
                                     .taken_in = pod.taken_in,
                                     .waiting_since = waiting_since(pod),
                                     .allocated = is_holding(pod.state) ? std::optional(pod.allocated) : std::nullopt,
                                     .doom = pod.doom,
                                     .run_time = pod.spec.run_time,
                                     .bound = pod.bound,
                                     .end = pod.end,
                                     .cause = pod.cause,
                                     .reason = describe(pod.cause),
                                     .user = pod.spec.user,
                                     .is_own = scope_->owns(*app_.spec, pod.spec),
                                     .membership = pod.spec.membership,
                                     .device_plan = pod.device_plan};
  if (pod.doom->cause == Cause::Cancelled && scope_->sees(app_)) story.cancellation = app_.cancellation;
  if (story.placeholder) ++placeholders_;
  set_on_clock(pod.id, story, pod.state == PodState::Pending);
}

// Pods that were bound while Rota was not watching stopped waiting before this frame.
void Story::end_waits_of_late_binds(const Frame& frame) {
  std::vector<std::pair<Time, PodId>> binds;
  for (const Event& event : frame.events) {
    const auto* move = std::get_if<PodMoved>(&event);
    if (move == nullptr || move->to != PodState::Bound || !move->cluster_time) continue;
    const auto pod = pods_.find(move->pod);
    if (pod == pods_.end() || !pod->second.is_on_clock) continue;
    binds.emplace_back(std::min(*move->cluster_time, frame.time), move->pod);
  }
  std::ranges::sort(binds);
  for (const auto& [time, id] : binds) {
    if (time > time_) clock_.advance(time, frame.first_seq);
    set_on_clock(id, pods_.at(id), false);
  }
}

void Story::set_on_clock(PodId id, PodStory& pod, bool is_pending) {
  if (std::exchange(pod.is_on_clock, is_pending) == is_pending) return;
  if (is_pending) {
    clock_.enter(pod.shape, is_followed(id));
  } else {
    clock_.leave(pod.shape, is_followed(id));
  }
}

void Story::read(const PodAdded& event) {
  const PodId id{seq_};
  pods_[id] = {.name = qualified_name(event.spec),
               .uid = event.spec.uid,
               .placeholder = event.spec.placeholder,
               .shape = event.shape,
               .taken_in = time_,
               .waiting_since = waiting_since(event.spec, time_, event.returns),
               .run_time = event.spec.run_time,
               .user = event.spec.user,
               .is_own = scope_->owns(*app_.spec, event.spec),
               .membership = event.spec.membership};
  if (event.spec.membership && !app_.started) last_member_seq_ = seq_;
  if (event.spec.placeholder) ++placeholders_;
  // Only the application's owner is treated otherwise once it is shared.
  if (!pods_[id].is_own) app_.is_shared = true;
  set_on_clock(id, pods_[id], true);
  tell(id, std::string(name_of(PodState::Pending)), std::string(reason_for(event)));
}

void Story::read(const PodUpdated& event, PodStory& pod) {
  if (!event.task_group.empty()) return tell(event.pod, "swapped", "it stands for task group " + event.task_group);
  const bool reshaped = event.shape != pod.shape;
  if (!event.is_recount) {
    tell(event.pod, "updated", reshaped ? "its request or constraints changed" : "its labels or annotations changed");
  } else if (is_holding(pod.state) && pod.allocated != time_) {
    tell(event.pod, "recharged", "what it is charged for devices changed");
  }
  if (reshaped && pod.is_on_clock) {
    clock_.leave(pod.shape, is_followed(event.pod));
    clock_.enter(event.shape, is_followed(event.pod));
  }
  pod.shape = event.shape;
}

void Story::read(const LimitLowered& event, PodStory& pod) {
  const char* const what = event.run_time.limit == pod.run_time.limit ? "limit enforced" : "limit lowered";
  pod.run_time = event.run_time;
  tell(event.pod, what, "it may run for " + format_duration(event.run_time.limit));
}

void Story::read(const RunTimeReset& event, PodStory& pod) {
  const Duration before = std::exchange(pod.run_time, event.run_time).limit;
  if (pod.run_time.limit == before) return;
  tell(event.pod, "limit changed",
       pod.run_time.has_limit() ? "in its new queue it may run for " + format_duration(pod.run_time.limit)
                                : "its new queue has none");
}

void Story::read(const PodMoved& event, PodStory& pod) {
  if (event.node != NodeId::None) pod.node = event.node;
  pod.cause = event.cause;
  pod.reason = describe_move(discretion().cleaned(event));
  tell(event.pod, arrow(pod.state, event.to), pod.reason, pod.node);
  pod.end = event.end;
  set_on_clock(event.pod, pod, event.to == PodState::Pending);
  const bool was_holding = is_holding(std::exchange(pod.state, event.to));
  if (event.to == PodState::Allocated) {
    pod.allocated = time_;
    pod.allocated_seq = seq_;
    if (pod.membership) last_member_seq_ = seq_;
    if (pod.group != GroupId::None) count_in_frame(pod.group, Turn::Allocated);
  }
  if (event.to == PodState::Bound) pod.bound = earliest(time_, event.cluster_time);
  if (holder_->pod == event.pod) holder_ = {};
  if (event.to == PodState::Pending) {
    pod.node = NodeId::None;
    pod.allocated.reset();
    pod.allocated_seq = 0;
    pod.device_plan = {};
  }
  if (!is_live(event.to)) note_end(event, pod, was_holding);
}

void Story::note_end(const PodMoved& event, PodStory& pod, bool was_holding) {
  pod.ended = event.late && event.cluster_time
                  ? std::clamp(*event.cluster_time, pod.allocated.value_or(pod.taken_in), time_)
                  : time_;
  pod.end_seq = seq_;
  if (was_holding && !pod.placeholder && pod.ended >= last_departure_.time) last_departure_ = {pod.ended, seq_};
  // Placeholders must not crowd out real pods.
  const std::size_t rivals = pods_.size() - (pod.placeholder ? 0 : placeholders_);
  if (rivals <= limit_ || event.pod == focus_) return;
  if (pod.placeholder) --placeholders_;
  pods_.erase(event.pod);
  ++pods_left_out_;
}

void Story::read(const PodDoomed& event, PodStory& pod) {
  pod.doom = event.doom;
  pod.doom_seq = seq_;
  if (event.doom->cause == Cause::GivenUp && pod.group != GroupId::None) count_in_frame(pod.group, Turn::GivenUp);
  if (event.doom->cause == Cause::Cancelled && scope_->sees(app_)) pod.cancellation = app_.cancellation;
  tell(event.pod, "to be deleted", describe_doom(*discretion().cleaned(event.doom), pod.cancellation), pod.node);
  if (event.doom->cause == Cause::Preempted && is_followed(event.pod)) {
    keep(
        preemptions_,
        {.seq = seq_, .time = time_, .id = pod.name, .node = pod.node, .is_own = pod.is_own, .preemption = event.doom});
  }
}

void Story::note_victim(const PodDoomed& event, Seq seq, Time time) {
  const auto preemptor = pods_.find(event.doom->beneficiary);
  if (event.doom->cause != Cause::Preempted || preemptor == pods_.end() || !is_followed(preemptor->first)) return;
  const PodStory& pod = preemptor->second;
  keep(victims_,
       {.seq = seq, .time = time, .id = pod.name, .is_own = pod.is_own, .preemption = event.doom, .victim = event.pod});
}

void Story::read(const PodOverdue& event, PodStory& pod) {
  tell(event.pod, "is overdue", "it is still terminating, so preemption no longer counts on its room", pod.node);
}

void Story::read(const ReservationSet& event, PodStory& /*pod*/) {
  constexpr auto kPurposes =
      names("so that smaller pods do not starve it", "for its gang", "the room that its victims leave",
            "it is a DaemonSet's pod", "as its queue's holder");
  static_assert(kPurposes.size() == kNames<ReservationKind>.size());
  if (event.node == NodeId::None) {
    tell(event.pod, "gives up its reservation", "");
  } else {
    const char* const what = event.kind == ReservationKind::Holder ? "is planned onto a node" : "reserves a node";
    tell(event.pod, what, std::string(kPurposes.at(index_of(event.kind))), event.node);
  }
}

void Story::read(const VolumePlanSet& event, PodStory& pod) {
  std::string claims;
  for (const VolumeChoice& choice : event.plan->choices) claims += (claims.empty() ? "claims: " : ", ") + choice.claim;
  tell(event.pod, event.plan ? "waits for volumes" : "volumes are bound", claims, pod.node);
}

}  // namespace rota::audit
