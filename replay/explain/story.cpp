#include "replay/explain/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/model/overloaded.h"
#include "engine/projector/all_apps.h"
#include "replay/audit/holder_change.h"
#include "replay/audit/transition.h"
#include "replay/views/holders.h"
#include "replay/views/pod_ends.h"

namespace rota::audit {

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
  last_departure_.time = app->started ? end_of_work(*app) : std::nullopt;
  for (const auto& [id, pod] : app->pods) recall_pod(*pod);
  for (const ClaimRelease& release : base.claim_releases) {
    if (pods_.contains(release.pod)) releases_[release.id] = {release.pod, release.claim.name};
  }
  recall_groups(*app);
  for (const Waiting& waiting : app->waiting)
    clock_.set_obstacle(waiting.shape, discretion().cleaned(waiting.obstacle));
  if (const Queue* leaf = leaf_held_by(*app)) follow_holder(leaf->holder);
  recall_waits(*app, base.time);
}

// A state tells how long the present reasons have held, and when its live pods and the application itself waited.
void Story::recall_waits(const App& app, Time until) {
  for (const auto& [id, pod] : pods_) {
    const auto waiting = std::ranges::find(app.waiting, pod.shape, &Waiting::shape);
    if (!is_followed(id) || !pod.is_on_clock || waiting == app.waiting.end()) continue;
    clock_.recall(std::max(waiting->since, pod.taken_in), until, discretion().cleaned(waiting->obstacle));
  }
  for (const auto& [id, pod] : pods_) {
    if (is_followed(id)) clock_.recall(pod.waiting_since, pod.waited_until(until));
  }
  for (std::size_t index = 1; focus_ == PodId::None && index < app.state_log.size(); ++index) {
    const StateChange& change = app.state_log[index - 1];
    if (change.state == AppState::Accepted) clock_.recall(change.time, app.state_log[index].time);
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
        start_of_first_frame_ = frame.first_seq;
        turn_to_event();
        read(event);
      },
      [&](const OneOf<AppPlaced, AppMoved, AppRegrouped, WaitingSet, GangMoved, GangBroken, GangDeadlineSet,
                      CommandGiven> auto& event) {
        if (event.app != app_.id) return;
        turn_to_event();
        read(event);
      },
      [&](const OneOf<PodUpdated, LimitLowered, RunTimeReset, PodOverdue, PodMoved, PodDoomed, ReservationSet,
                      VolumePlanSet, DevicePlanSet, PodPicked> auto& event) {
        const auto pod = pods_.find(event.pod);
        if (pod == pods_.end()) return;
        turn_to_event();
        read(event, pod->second);
      },
      [&](const PodAdded& event) {
        if (event.app != app_.id) return;
        turn_to_event();
        read(event);
        join_group(pods_.at(PodId{seq}), event.group, frame);
      },
      [&](const PodJoined& event) {
        const auto pod = pods_.find(event.pod);
        if (pod == pods_.end()) return;
        turn_to_event();
        join_group(pod->second, event.group, frame);
      },
      [&](const OneOf<GroupTermsSet, RoomHoldSet, BindsWithheld, GroupClockSet> auto& event) {
        // The group may go on with a later application.
        const auto group = groups_.find(event.group);
        if (group == groups_.end() || app_.finished) return;
        turn_to_event();
        read(event, group->second);
      },
      [&](const ClaimReleaseOrdered& event) {
        if (!pods_.contains(event.release->pod)) return;
        turn_to_event();
        read(*event.release);
      },
      [&](const ClaimReleased& event) {
        if (!releases_.contains(event.release)) return;
        turn_to_event();
        read(event);
      },
      // From here on the index no longer leads to the pod's frames.
      [&](const PodForgotten& event) {
        std::erase_if(releases_, [&](const auto& each) { return each.second.first == event.pod; });
      },
      [&](const HolderSet& event) {
        if (event.holder->app != app_.id && (!holder_ || event.queue != app_.queue_path)) return;
        turn_to_event();
        read(event);
      },
      [](const OneOf<SchedulerAttached, Gap, Away, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved,
                     QuotaDeadlineSet, NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, ForeignPodAdded,
                     PlaceholderOrdered, CommandLapsed, GroupDefined, GroupRemoved, BudgetMarked> auto&) {},
  };
  for (const Event& event : frame.events) {
    if (const auto* doomed = std::get_if<PodDoomed>(&event)) note_victim(*doomed, seq, frame.time);
    std::visit(read_if_ours, event);
    ++seq;
  }
  tell_tallies();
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

// The move that follows tells of it.
void Story::read(const AppPlaced& event) { app_.queue_path = event.queue; }

void Story::read(const AppMoved& event) {
  tell(arrow(app_.state, event.to), discretion().cleaned(event).reason);
  app_.state = event.to;
  if (event.to == AppState::Starting && !app_.started) {
    app_.started = time_;
    start_seq_ = seq_;
  }
  if (event.to == AppState::Rejected || event.to == AppState::Failing) app_.failure = event.reason;
  if (is_finished(event.to) && !app_.finished) {
    app_.finished = time_;
    finish_seq_ = seq_;
    app_.outcome = event.outcome;
  }
}

void Story::read(const AppRegrouped& event) {
  tell("regrouped", event.group.empty() ? "charged to no group" : "charged to the group " + event.group);
}

void Story::read(const GangMoved& event) {
  tell(fmt::format("gang is {}", name_of(event.to)), discretion().about_own_pods(event.reason));
}

void Story::read(const GangBroken& event) {
  tell("gang is broken", discretion().about_own_pods(event.reason, "it lost a member"));
}

void Story::read(const GangDeadlineSet& event) {
  if (event.left) tell("gang timer stopped", format_duration(*event.left) + " is left");
  if (event.deadline) tell("gang timer set", "it runs out at " + format_time(*event.deadline));
}

// The timeline gets its commands elsewhere, together with the pauses of its queues.
void Story::read(const CommandGiven& event) {
  if (event.kind == CommandKind::Cancel) app_.cancellation = event.directive;
  if (event.kind != CommandKind::Move) return;
  app_.queue_path = event.queue;
  holder_ = {};
  clock_.clear_obstacles();
}

void Story::read(const WaitingSet& event) {
  const Shared<Obstacle> obstacle = discretion().cleaned(event.obstacle);
  clock_.set_obstacle(event.shape, obstacle);
  if (!clock_.is_timed(event.shape)) return;
  const std::string what = obstacle ? fmt::format("waits: {}", name_of(obstacle->reason)) : "no longer held";
  const std::string reason = obstacle ? describe_obstacle(obstacle) : "";
  if (focus_ == PodId::None) {
    tell(what, reason);
  } else {
    tell(focus_, what, reason);
  }
}

// A gang holds for all of its pods.
bool Story::concerns_focus(const Holder& holder) const {
  const auto pod = pods_.find(holder.pod);
  if (is_followed(holder.pod)) return true;
  if (pod == pods_.end() || !pods_.contains(focus_)) return false;
  return pod->second.placeholder || (pod->second.group != GroupId::None && pod->second.group == pods_.at(focus_).group);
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
  const std::string guard = scope_->sees(app_) ? "; it guards " + describe_guard(event.queue, *holder_) : "";
  if (!stays) {
    holder_seq_ = seq_;
    tell_of(*holder_, "becomes the holder", fmt::format("promised {}{}", format_time(holder_->promise), guard));
  } else {
    tell_of(*holder_, "stays the holder", fmt::format("due {}{}", format_time(holder_->due), guard));
  }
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
  if (!is_followed(id)) return;
  const PodStory& pod = pods_.at(id);
  keep(pod_moments_, {seq_, time_, pod.name, std::move(what), std::move(reason), node, pod.is_own});
}

}  // namespace rota::audit
