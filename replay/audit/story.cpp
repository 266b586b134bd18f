#include "replay/audit/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/model/overloaded.h"
#include "engine/projector/all_apps.h"
#include "replay/audit/holder_change.h"
#include "replay/audit/transition.h"
#include "replay/views/holders.h"
#include "replay/views/pod_ends.h"
#include "replay/views/waiting_since.h"

namespace rota::audit {
namespace {

template <typename Enum>
std::string arrow(Enum from, Enum to) {
  return fmt::format("{} -> {}", name_of(from), name_of(to));
}

std::string describe_doom(const Doom& doom) {
  std::string text = describe(doom.cause);
  if (!doom.beneficiary_name.empty()) {
    text += fmt::format(", for {} of application {}", doom.beneficiary_name, doom.beneficiary_app);
  }
  if (doom.rule != PreemptionRule::None) text += fmt::format(" (rule: {})", name_of(doom.rule));
  return text;
}

}  // namespace

bool Story::is_seen() const {
  if (scope_->covers(app_.queue_path)) return true;
  if (focus_ == PodId::None) return app_.spec && scope_->owns(*app_.spec);
  const auto pod = pods_.find(focus_);
  return pod != pods_.end() && pod->second.is_own;
}

void Story::start_from(const State& base) {
  const std::shared_ptr<const App> app = recall_app(base, app_.id);
  if (app == nullptr) return;
  app_ = static_cast<const AppRecord&>(*app);
  seq_ = base.seq;
  time_ = base.time;
  clock_.advance(base.time, seq_);
  for (const auto& [id, pod] : app->pods) {
    pods_[id] = {.name = qualified_name(pod->spec),
                 .uid = pod->spec.uid,
                 .placeholder = pod->spec.placeholder,
                 .shape = pod->shape_id,
                 .state = pod->state,
                 .node = pod->node_id,
                 .taken_in = pod->taken_in,
                 .waiting_since = waiting_since(*pod),
                 .allocated = is_holding(pod->state) ? std::optional(pod->allocated) : std::nullopt,
                 .doom = pod->doom,
                 .run_time = pod->spec.run_time,
                 .bound = pod->bound,
                 .end = pod->end,
                 .user = pod->spec.user,
                 .is_own = scope_->owns(*app_.spec, pod->spec)};
    set_on_clock(id, pods_[id], pod->state == PodState::Pending);
  }
  for (const Waiting& waiting : app->waiting) clock_.set_obstacle(waiting.shape, waiting.obstacle);
  if (const Queue* leaf = leaf_held_by(*app)) follow_holder(leaf->holder);
  recall_waits(*app, base.time);
}

// A state tells how long the present reasons have held, and when its live pods and the application itself waited.
void Story::recall_waits(const App& app, Time until) {
  for (const auto& [id, pod] : pods_) {
    const auto waiting = std::ranges::find(app.waiting, pod.shape, &Waiting::shape);
    if (!is_followed(id) || !pod.is_on_clock || waiting == app.waiting.end()) continue;
    clock_.recall(std::max(waiting->since, pod.taken_in), until, waiting->obstacle);
  }
  for (const auto& [id, pod] : pods_) {
    if (is_followed(id)) clock_.recall(pod.waiting_since, pod.waited_until(until));
  }
  for (std::size_t index = 1; focus_ == PodId::None && index < app.state_log.size(); ++index) {
    const StateChange& change = app.state_log[index - 1];
    if (change.state == AppState::Accepted) clock_.recall(change.time, app.state_log[index].time);
  }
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

void Story::read(const Frame& frame) {
  if (clock_.is_waiting()) end_waits_of_late_binds(frame);
  Seq seq = frame.first_seq;
  const auto turn_to_event = [&] {
    clock_.advance(frame.time, seq);
    time_ = frame.time;
    seq_ = seq;
  };
  const Overloaded read_if_ours{
      [&](const AppSubmitted& event) {
        if (AppId{seq} != app_.id) return;
        turn_to_event();
        read(event);
      },
      [&](const OneOf<AppMoved, AppRegrouped, PodAdded, WaitingSet, GangMoved, GangBroken, GangDeadlineSet> auto&
              event) {
        if (event.app != app_.id) return;
        turn_to_event();
        read(event);
      },
      [&](const OneOf<PodUpdated, LimitLowered, PodOverdue, PodMoved, PodDoomed, ReservationSet, VolumePlanSet> auto&
              event) {
        const auto pod = pods_.find(event.pod);
        if (pod == pods_.end()) return;
        turn_to_event();
        read(event, pod->second);
      },
      [&](const HolderSet& event) {
        if (event.holder->app != app_.id && (!holder_ || event.queue != app_.queue_path)) return;
        turn_to_event();
        read(event);
      },
      [](const OneOf<SchedulerAttached, Gap, Away, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved,
                     QuotaDeadlineSet, NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, ForeignPodAdded, PodForgotten,
                     PlaceholderOrdered, CommandGiven, CommandLapsed, RunTimeReset> auto&) {},
  };
  for (const Event& event : frame.events) {
    std::visit(read_if_ours, event);
    ++seq;
  }
  // Only now is it known which of the new pods came with a node.
  for (auto pod = pods_.lower_bound(PodId{frame.first_seq}); pod != pods_.end(); ++pod) {
    if (is_followed(pod->first)) clock_.recall(pod->second.waiting_since, pod->second.waited_until(frame.time));
  }
}

void Story::read(const AppSubmitted& event) {
  app_.spec = event.spec;
  app_.queue_path = event.queue;
  tell(std::string(name_of(AppState::New)), std::string(reason_for(event)));
}

void Story::read(const AppMoved& event) {
  tell(arrow(app_.state, event.to), event.reason);
  app_.state = event.to;
  if (event.to == AppState::Starting && !app_.started) app_.started = time_;
  if (event.to == AppState::Rejected || event.to == AppState::Failing) app_.failure = event.reason;
  if (is_finished(event.to) && !app_.finished) {
    app_.finished = time_;
    app_.outcome = event.outcome;
  }
}

void Story::read(const AppRegrouped& event) {
  tell("regrouped", event.group.empty() ? "charged to no group" : "charged to the group " + event.group);
}

void Story::read(const GangMoved& event) { tell(fmt::format("gang is {}", name_of(event.to)), event.reason); }

void Story::read(const GangBroken& event) { tell("gang is broken", event.reason); }

void Story::read(const GangDeadlineSet& event) {
  if (event.left) tell("gang timer stopped", format_duration(*event.left) + " is left");
  if (event.deadline) tell("gang timer set", "it runs out at " + format_time(*event.deadline));
}

void Story::read(const WaitingSet& event) {
  clock_.set_obstacle(event.shape, event.obstacle);
  if (!clock_.is_timed(event.shape)) return;
  const std::string what =
      event.obstacle ? fmt::format("waits: {}", name_of(event.obstacle->reason)) : "no longer held";
  const std::string reason = event.obstacle ? describe_obstacle(event.obstacle) : "";
  if (focus_ == PodId::None) {
    tell(what, reason);
  } else {
    tell(focus_, what, reason);
  }
}

// A gang holds for all of its pods.
bool Story::concerns_focus(const Holder& holder) const {
  const auto pod = pods_.find(holder.pod);
  return is_followed(holder.pod) || (pod != pods_.end() && pod->second.placeholder && pods_.contains(focus_));
}

void Story::follow_holder(const Shared<Holder>& holder) {
  holder_ = holder;
  if (is_holder()) last_holder_ = holder;
}

void Story::read(const HolderSet& event) {
  const Shared<Holder> before = is_holder() ? holder_ : Shared<Holder>();
  follow_holder(event.holder->app == app_.id ? event.holder : Shared<Holder>());
  const auto tell_of = [this](const Holder& holder, std::string what, std::string reason) {
    const PodId pod = focus_ == PodId::None ? holder.pod : focus_;
    if (pods_.contains(pod)) tell(pod, std::move(what), std::move(reason));
  };
  const bool stays = before && is_holder() && is_same_holder(*before, *holder_);
  if (before && !stays) {
    tell_of(*before, "is the holder no more", event.holder ? "other work took its place" : "it no longer qualifies");
  }
  if (!is_holder()) return;
  const std::string guard = "it guards " + describe_guard(event.queue, *holder_);
  if (!stays) {
    tell_of(*holder_, "becomes the holder", fmt::format("promised {}; {}", format_time(holder_->promise), guard));
  } else {
    tell_of(*holder_, "stays the holder", fmt::format("due {}; {}", format_time(holder_->due), guard));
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
               .is_own = scope_->owns(*app_.spec, event.spec)};
  set_on_clock(id, pods_[id], true);
  tell(id, std::string(name_of(PodState::Pending)), std::string(reason_for(event)));
}

void Story::read(const PodUpdated& event, PodStory& pod) {
  if (!event.task_group.empty()) return tell(event.pod, "swapped", "it stands for task group " + event.task_group);
  const bool reshaped = event.shape != pod.shape;
  tell(event.pod, "updated", reshaped ? "its request or constraints changed" : "its labels or annotations changed");
  if (reshaped && pod.is_on_clock) {
    clock_.leave(pod.shape, is_followed(event.pod));
    clock_.enter(event.shape, is_followed(event.pod));
  }
  pod.shape = event.shape;
}

void Story::read(const LimitLowered& event, PodStory& pod) {
  pod.run_time = event.run_time;
  tell(event.pod, "limit lowered", "it may run for " + format_duration(event.run_time.limit));
}

void Story::read(const PodMoved& event, PodStory& pod) {
  if (event.node != NodeId::None) pod.node = event.node;
  tell(event.pod, arrow(pod.state, event.to), describe_move(event), pod.node);
  pod.end = event.end;
  set_on_clock(event.pod, pod, event.to == PodState::Pending);
  pod.state = event.to;
  if (event.to == PodState::Allocated) pod.allocated = time_;
  if (event.to == PodState::Bound) pod.bound = earliest(time_, event.cluster_time);
  if (holder_->pod == event.pod) holder_ = {};
  if (event.to == PodState::Pending) {
    pod.node = NodeId::None;
    pod.allocated.reset();
  }
  if (is_live(event.to)) return;
  pod.ended = event.late && event.cluster_time
                  ? std::clamp(*event.cluster_time, pod.allocated.value_or(pod.taken_in), time_)
                  : time_;
  if (pods_.size() > limit_ && event.pod != focus_) {
    pods_.erase(event.pod);
    ++pods_left_out_;
  }
}

void Story::read(const PodDoomed& event, PodStory& pod) {
  pod.doom = event.doom;
  tell(event.pod, "to be deleted", describe_doom(*event.doom), pod.node);
  if (event.doom->cause == Cause::Preempted && is_followed(event.pod)) {
    keep(preemptions_, {.seq = seq_, .time = time_, .id = pod.name, .node = pod.node, .preemption = event.doom});
  }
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

void Story::keep(Moments& moments, Moment moment) const {
  moments.kept.push_back(std::move(moment));
  if (moments.kept.size() <= limit_) return;
  moments.kept.pop_front();
  ++moments.left_out;
}

void Story::tell(std::string what, std::string reason) {
  if (focus_ == PodId::None) keep(app_moments_, {seq_, time_, app_.spec->id, std::move(what), std::move(reason)});
}

void Story::tell(PodId id, std::string what, std::string reason, NodeId node) {
  if (is_followed(id)) keep(pod_moments_, {seq_, time_, pods_.at(id).name, std::move(what), std::move(reason), node});
}

}  // namespace rota::audit
