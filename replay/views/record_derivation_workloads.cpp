#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/projector/all_apps.h"
#include "engine/queues/group.h"
#include "engine/queues/obstacles.h"
#include "replay/views/record_derivation.h"

namespace rota::derivation {
namespace {

constexpr std::array kDetailByState{Detail::AppNew,      Detail::AppAccepted,   Detail::AppStarting,
                                    Detail::AppRunning,  Detail::AppCompleting, Detail::AppCompleted,
                                    Detail::AppResuming, Detail::AppFailing,    Detail::AppFailed,
                                    Detail::AppRejected, Detail::AppExpired};
static_assert(kDetailByState.size() == kNames<AppState>.size());

const Resources& request_of(const State& state, ShapeId shape) { return state.shapes.at(shape).spec->request; }

void derive_group(std::string_view group, std::string_view app, RecordChange change, const RecordSink& sink) {
  if (!group.empty()) sink({Type::UserOrGroup, group, change, Detail::GroupChosen, app});
}

void derive_usage(const App& app, const Resources& request, RecordChange change, const RecordSink& sink) {
  sink({Type::UserOrGroup, app.spec->user, change, Detail::UserUsage, app.queue_path, &request});
  if (!app.group.empty()) sink({Type::UserOrGroup, app.group, change, Detail::GroupUsage, app.queue_path, &request});
}

void derive_occupied(const Node& node, const Resources& occupied, const RecordSink& sink) {
  sink({Type::Node, node.name(), Set, Detail::NodeOccupied, {}, &occupied});
}

void derive_on_node(const Node& node, const Pod& pod, RecordChange change, Detail detail, const RecordSink& sink) {
  sink({Type::Node, node.name(), change, detail, pod.spec.uid, &pod.request()});
}

Detail ending_of(const Pod& pod, const PodMoved& move) {
  if (move.cause == Cause::NodeRemoved) return Detail::PodLostNode;
  if (pod.is_victim()) return Detail::PodPreempted;
  if (!pod.doom) return Detail::PodEnded;
  return pod.doom->cause == Cause::Replaced ? Detail::PodReplaced : Detail::PodTimedOut;
}

bool is_hold(const Waiting& waiting) { return waiting.obstacle->reason == WaitReason::MaxApplications; }

// The obstacle of this shape, if it is a limit on applications and no other shape has one.
const Obstacle* only_hold(const App& app, ShapeId shape) {
  const Obstacle* hold = nullptr;
  for (const Waiting& waiting : app.waiting) {
    if (!is_hold(waiting)) continue;
    if (waiting.shape != shape) return nullptr;
    hold = &*waiting.obstacle;
  }
  return hold;
}

void derive_freed(const App& app, const Obstacle& hold, const RecordSink& sink) {
  sink({Type::App, app.spec->id, None,
        hold.scope == LimitScope::Queue ? Detail::AppFreedByQueue : Detail::AppFreedByAccount});
}

void derive_freed(const App& app, ShapeId shape, const RecordSink& sink) {
  if (const Obstacle* hold = only_hold(app, shape)) derive_freed(app, *hold, sink);
}

void derive_for_app(const Pod& pod, const PodMoved& move, const RecordSink& sink) {
  const App& app = *pod.app;
  const auto derive_pod = [&](RecordChange change, Detail detail) {
    sink({Type::App, app.spec->id, change, detail, pod.spec.uid, &pod.request()});
  };
  if (pod.state == PodState::Pending && is_holding(move.to) && app.pending_by_shape.at(pod.shape_id) == 1) {
    derive_freed(app, pod.shape_id, sink);
  }
  if (is_holding(pod.state) != is_holding(move.to)) {
    const RecordChange change = is_holding(move.to) ? Add : Remove;
    derive_usage(app, pod.request(), change, sink);
    derive_pod(change, change == Add ? Detail::AppAllocation : ending_of(pod, move));
  }
  if (!is_live(move.to)) {
    derive_pod(Remove, pod.doom && pod.doom->cause == Cause::TimedOut ? Detail::RequestTimedOut : Detail::RequestGone);
  }
}

}  // namespace

void derive(const State& /*state*/, const AppSubmitted& event, const RecordSink& sink) {
  sink({Type::App, event.spec->id, Add, Detail::AppNew});
  if (!event.queue.empty()) sink({Type::Queue, event.queue, Add, Detail::QueueApp, event.spec->id});
  derive_group(event.group, event.spec->id, Set, sink);
}

void derive(const State& state, const AppPlaced& event, const RecordSink& sink) {
  const std::string& id = state.apps.at(event.app).spec->id;
  sink({Type::Queue, event.queue, Add, Detail::QueueApp, id});
  derive_group(event.group, id, Set, sink);
}

void derive(const State& state, const AppMoved& event, const RecordSink& sink) {
  const AppBrief brief = find_brief(state, event.app).value();
  sink({Type::App, brief.name, Set, kDetailByState.at(index_of(event.to)), {}, nullptr, event.reason});
  if (!is_finished(event.to) || brief.whole == nullptr || brief.whole->queue == nullptr) return;
  const App& app = *brief.whole;
  derive_group(app.group, app.spec->id, Remove, sink);
  sink({Type::Queue, app.queue_path, Remove, Detail::QueueApp, app.spec->id});
  sink({Type::App, app.spec->id, Remove});
}

void derive(const State& state, const AppRegrouped& event, const RecordSink& sink) {
  const App& app = state.apps.at(event.app);
  derive_group(app.group, app.spec->id, Remove, sink);
  derive_group(event.group, app.spec->id, Set, sink);
}

// YuniKorn has no commands, but it tells who is in which queue, and who is held by `maxapplications`.
void derive(const State& state, const CommandGiven& event, const RecordSink& sink) {
  if (event.kind != CommandKind::Move) return;
  const App& app = state.apps.at(event.app);
  const auto hold = std::ranges::find_if(app.waiting, is_hold);
  if (hold != app.waiting.end()) derive_freed(app, *hold->obstacle, sink);
  derive_group(app.group, app.spec->id, Remove, sink);
  sink({Type::Queue, app.queue_path, Remove, Detail::QueueApp, app.spec->id});
  sink({Type::Queue, event.queue, Add, Detail::QueueApp, app.spec->id});
  derive_group(event.group, app.spec->id, Set, sink);
}

void derive(const State& state, const WaitingSet& event, const RecordSink& sink) {
  const App& app = state.apps.at(event.app);
  const Obstacle& obstacle = *event.obstacle;
  if (obstacle.reason == WaitReason::MaxApplications) {
    if (std::ranges::any_of(app.waiting, is_hold)) return;
    sink({Type::App, app.spec->id, None,
          obstacle.scope == LimitScope::Queue ? Detail::AppHeldByQueue : Detail::AppHeldByAccount});
    return;
  }
  derive_freed(app, event.shape, sink);
  if (!event.obstacle) return;
  // The oldest pod of the shape speaks for the rest.
  for (const auto& [id, pod] : app.pods) {
    if (pod->state != PodState::Pending || pod->shape_id != event.shape) continue;
    const std::string message = explain_obstacle(state, app, obstacle, amount_waited_for(state, app, event.shape));
    return sink({Type::Request, pod->spec.uid, None, Detail::None, app.spec->id, &pod->request(), message});
  }
}

void derive(const State& state, const PodAdded& event, const RecordSink& sink) {
  const Resources& request = request_of(state, event.shape);
  sink({Type::App, find_brief(state, event.app).value().name, Add, Detail::AppRequest, event.spec.uid, &request});
}

void derive(const State& state, const ForeignPodAdded& event, const RecordSink& sink) {
  const Node& node = state.nodes.at(event.node);
  const Resources& request = request_of(state, event.shape);
  sink({Type::Node, node.name(), Add, Detail::NodeAllocation, event.spec.uid, &request});
  derive_occupied(node, node.occupied + request, sink);
}

void derive(const State& state, const PodUpdated& event, const RecordSink& sink) {
  const Pod& pod = state.pods.at(event.pod);
  const Resources& request = request_of(state, event.shape);
  if (pod.node == nullptr || without_models(request) == without_models(pod.request())) return;
  if (pod.is_foreign()) return derive_occupied(*pod.node, pod.node->occupied - pod.request() + request, sink);
  derive_usage(*pod.app, pod.request(), Remove, sink);
  derive_usage(*pod.app, request, Add, sink);
}

void derive(const State& state, const PodMoved& event, const RecordSink& sink) {
  const Pod& pod = state.pods.at(event.pod);
  if (!is_live(pod.state)) return;
  if (pod.reserved_node != nullptr) derive_on_node(*pod.reserved_node, pod, Remove, Detail::NodeReservation, sink);
  if (pod.app != nullptr) derive_for_app(pod, event, sink);
  const Node* next = event.node == NodeId::None ? pod.node : state.find_node(event.node);
  if (!is_holding(event.to)) next = nullptr;
  if (next == pod.node) return;
  if (pod.node != nullptr) derive_on_node(*pod.node, pod, Remove, Detail::NodeAllocation, sink);
  if (pod.is_foreign()) derive_occupied(*pod.node, pod.node->occupied - pod.request(), sink);
  if (next != nullptr) derive_on_node(*next, pod, Add, Detail::NodeAllocation, sink);
}

void derive(const State& state, const PodDoomed& event, const RecordSink& sink) {
  const Doom& doom = *event.doom;
  if (doom.cause != Cause::Preempted) return;
  const Pod& pod = state.pods.at(event.pod);
  const std::string message = doom.beneficiary_name.empty() ? "preempted to bring its queue within its quota"
                                                            : fmt::format("preempted for {} of application {}",
                                                                          doom.beneficiary_name, doom.beneficiary_app);
  sink({Type::Request, pod.spec.uid, None, Detail::None, pod.app->spec->id, &pod.request(), message});
}

void derive(const State& state, const ReservationSet& event, const RecordSink& sink) {
  const Pod& pod = state.pods.at(event.pod);
  const Node* next = state.find_node(event.node);
  if (next == pod.reserved_node) return;
  if (pod.reserved_node != nullptr) derive_on_node(*pod.reserved_node, pod, Remove, Detail::NodeReservation, sink);
  if (next != nullptr) derive_on_node(*next, pod, Add, Detail::NodeReservation, sink);
}

}  // namespace rota::derivation
