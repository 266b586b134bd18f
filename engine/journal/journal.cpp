#include "engine/journal/journal.h"

#include <algorithm>
#include <utility>

#include "engine/model/check.h"
#include "engine/model/overloaded.h"
#include "engine/model/prefetch.h"
#include "engine/projector/apply.h"

namespace rota {
namespace {

PodBefore remember(const Pod* pod) {
  ROTA_CHECK(pod != nullptr && is_live(pod->state), "an event names a pod that is not live");
  return {.state = pod->state,
          .app = pod->app,
          .node = pod->node,
          .reserved_node = pod->reserved_node,
          .reservation = pod->reservation,
          .shape_id = pod->shape_id,
          .shape = pod->shape->spec,
          .labels = pod->spec.labels,
          .claims = pod->spec.claims,
          .volume_plan = pod->volume_plan,
          .group = pod->group_id,
          .pick = pod->pick,
          .awaits_claims = pod->awaits_claims,
          .device_plan = pod->device_plan};
}

template <typename T>
constexpr bool kChangesPod = OneOf<T, PodUpdated, LimitLowered, RunTimeReset, PodOverdue, PodMoved, PodDoomed,
                                   ReservationSet, VolumePlanSet, PodJoined, PodPicked, DevicePlanSet>;
template <typename T>
constexpr bool kIsCommand = OneOf<T, CommandGiven, CommandLapsed>;
// The observers need something from before it.
template <typename T>
constexpr bool kIsToldAround =
    kChangesPod<T> || kIsCommand<T> || OneOf<T, NodeRemoved, QueueRemoved, RoomHoldSet, ClaimReleased>;
// No index depends on it.
template <typename T>
constexpr bool kIsOfNoConcern = OneOf<T, SchedulerAttached, Gap, Away, ConfigRefused, QuotaDeadlineSet, ShapeDefined,
                                      WaitingSet, HolderSet, GangBroken, GroupDefined, GroupRemoved>;

}  // namespace

void Journal::open_frame() {
  frame_.first_seq = state_.seq + 1;
  frame_.time = now_;
  begin_frame(state_, frame_.first_seq, now_);
}

void Journal::apply_and_announce(const Event& event) {
  // Another thread has had the frame's memory last.
  if (frame_.events.size() + 2 < frame_.events.capacity()) prefetch_whole(*(&event + 2));
  const auto tell = [this](auto hook, const auto&... arguments) {
    for (Observer* observer : observers_) (observer->*hook)(arguments...);
  };
  const auto announce = [&]<typename T>(const T& typed) {
    if constexpr (kChangesPod<T>) {
      const Pod* pod = state_.find_pod(typed.pod);
      const PodBefore before = remember(pod);
      apply(state_, event);
      tell(&Observer::pod_changed, *pod, before);
      return;
    }
    if constexpr (kIsCommand<T>) {
      const App* app = state_.find_app(typed.app);
      const Queue* leaf_before = app != nullptr ? app->queue : nullptr;
      apply(state_, event);
      if (app == nullptr) return tell(&Observer::pause_changed, state_.queues.at(typed.queue));
      tell(&Observer::app_commanded, *app, *leaf_before);
      return tell(&Observer::app_changed, *app);
    }
    if constexpr (std::is_same_v<T, RoomHoldSet>) {
      const PodGroup& group = state_.groups.at(typed.group);
      const auto ending = std::ranges::find(group.holds, typed.lost, &RoomHold::lost);
      const Node* node = state_.find_node(ending != group.holds.end() ? ending->node : typed.hold->node);
      apply(state_, event);
      if (node != nullptr) tell(&Observer::node_changed, *node);
      return tell(&Observer::group_changed, group);
    }
    if constexpr (std::is_same_v<T, PodForgotten>) tell(&Observer::pod_forgetting, state_.pods.at(typed.pod));
    if constexpr (std::is_same_v<T, NodeRemoved>) tell(&Observer::node_removing, state_.nodes.at(typed.node));
    if constexpr (std::is_same_v<T, QueueRemoved>) tell(&Observer::queue_removing, state_.queues.at(typed.path));
    if constexpr (std::is_same_v<T, ClaimReleased>) {
      const auto release = std::ranges::lower_bound(state_.claim_releases, typed.release, {}, &ClaimRelease::id);
      if (release != state_.claim_releases.end()) tell(&Observer::release_ending, *release);
    }

    [[maybe_unused]] const bool had_meters = state_.meters != nullptr;
    apply(state_, event);

    if constexpr (OneOf<T, PodAdded, ForeignPodAdded>) {
      tell(&Observer::pod_changed, state_.pods.at(PodId{state_.seq}), PodBefore());
    } else if constexpr (std::is_same_v<T, PodForgotten>) {
      tell(&Observer::pod_forgotten, typed.pod);
    } else if constexpr (std::is_same_v<T, AppSubmitted>) {
      tell(&Observer::app_changed, state_.apps.rbegin()->second);
    } else if constexpr (OneOf<T, AppMoved, AppRegrouped, GangMoved, GangDeadlineSet, PlaceholderOrdered>) {
      if (const App* app = state_.find_app(typed.app)) tell(&Observer::app_changed, *app);
    } else if constexpr (std::is_same_v<T, AppPlaced>) {
      tell(&Observer::app_placed, state_.apps.at(typed.app));
    } else if constexpr (OneOf<T, GroupTermsSet, BindsWithheld, GroupClockSet>) {
      tell(&Observer::group_changed, state_.groups.at(typed.group));
    } else if constexpr (std::is_same_v<T, NodeAdded>) {
      tell(&Observer::node_changed, state_.nodes.at(NodeId{state_.seq}));
    } else if constexpr (std::is_same_v<T, NodeUpdated>) {
      tell(&Observer::node_changed, state_.nodes.at(typed.node));
    } else if constexpr (std::is_same_v<T, QueueDefined>) {
      const Queue& queue = state_.queues.at(typed.config->path);
      tell(&Observer::queue_changed, queue);
      if (state_.meters && !queue.apps.empty()) tell(&Observer::budget_changed, queue, std::string());
    } else if constexpr (std::is_same_v<T, ClaimReleaseOrdered>) {
      tell(&Observer::release_ordered, state_.claim_releases.back());
    } else if constexpr (std::is_same_v<T, BudgetMarked>) {
      const Queue* queue = state_.find_queue(typed.queue);
      if (queue != nullptr && typed.mark != BudgetMark::Warned) tell(&Observer::budget_changed, *queue, typed.user);
    } else if constexpr (std::is_same_v<T, ConfigAccepted>) {
      tell(&Observer::config_changed);
      // It may have removed a budget that was spent, or changed its action.
      if (had_meters) tell(&Observer::budget_changed, state_.queues.begin()->second, std::string());
    } else {
      static_assert(kIsToldAround<T> || kIsOfNoConcern<T>, "say what the observers hear of this event");
    }
  };
  std::visit(announce, event);
}

void Journal::announce_catalog_change(Kind kind, std::string_view key) {
  for (Observer* observer : observers_) observer->catalog_changed(kind, key);
}

void Journal::advance_to(Time now) {
  ROTA_CHECK(frame_.events.empty(), "time moves inside a frame");
  now_ = std::max(now_, now);
}

void Journal::commit(Log& log) {
  if (frame_.events.empty()) return;
  frame_.pod_watch_version = pod_watch_version_;
  end_frame(state_, pod_watch_version_);
  log.submit(frame_);
  frame_.events.clear();
}

std::vector<Effect> Journal::take_effects() {
  ROTA_CHECK(frame_.events.empty(), "effects are taken before their frame is submitted");
  return std::exchange(effects_, {});
}

}  // namespace rota
