#include "replay/chronicle/level_recorder.h"

namespace rota::chronicle {

LevelRecorder::LevelRecorder(const State& state) {
  for (const auto& [app_id, app] : state.apps) {
    for (const auto& [id, pod] : app.pods) surplus_.count(*pod, 1);
  }
  touch_all(state);
  after_frame(state);
}

void LevelRecorder::before_event(const State& state, const Event& event) {
  count_pods(state, event, -1);
  if (const auto* moved = std::get_if<AppMoved>(&event)) {
    if (const App* app = state.find_app(moved->app)) touch(app->queue);
  } else if (const auto* removed = std::get_if<QueueRemoved>(&event)) {
    touched_.erase(state.find_queue(removed->path));
    tracks_[removed->path].add(state.time, {});
  }
}

void LevelRecorder::after_event(const State& state, const Event& event) {
  count_pods(state, event, 1);
  if (std::holds_alternative<PodAdded>(event)) {
    count(state.find_pod(PodId{state.seq}), 1);
  } else if (std::holds_alternative<ConfigAccepted>(event)) {
    touch_all(state);
  } else if (const auto* defined = std::get_if<QueueDefined>(&event)) {
    touch(state.find_queue(defined->config->path));
  } else if (std::holds_alternative<NodeAdded>(event) || std::holds_alternative<NodeUpdated>(event) ||
             std::holds_alternative<NodeRemoved>(event)) {
    touch(state.find_queue(kRootQueue));
  }
}

void LevelRecorder::after_frame(const State& state) {
  for (const Queue* queue : touched_) {
    const Usage& usage = queue->usage;
    const Surplus surplus = surplus_.of(*queue);
    tracks_[queue->path()].add(
        state.time, {.allocated = usage.allocated,
                     .pending = usage.pending - surplus.pending,
                     .guaranteed = queue->quota().guaranteed,
                     .max = queue->parent == nullptr ? state.capacity : queue->quota().max,
                     .running_apps = usage.running_apps,
                     .running_pods = static_cast<std::int64_t>(usage.allocated.pods()) - surplus.holding_placeholders});
  }
  touched_.clear();
}

void LevelRecorder::count_pods(const State& state, const Event& event, int sign) {
  if (const auto* moved = std::get_if<PodMoved>(&event)) {
    count(state.find_pod(moved->pod), sign);
  } else if (const auto* updated = std::get_if<PodUpdated>(&event)) {
    count(state.find_pod(updated->pod), sign);
  } else if (const auto* given = std::get_if<CommandGiven>(&event)) {
    const App* app = given->kind == CommandKind::Move ? state.find_app(given->app) : nullptr;
    if (app == nullptr) return;
    touch(app->queue);
    for (const auto& [id, pod] : app->pods) surplus_.count(*pod, sign);
  }
}

void LevelRecorder::count(const Pod* pod, int sign) {
  if (pod == nullptr || pod->app == nullptr) return;
  surplus_.count(*pod, sign);
  touch(pod->app->queue);
}

void LevelRecorder::touch(const Queue* queue) {
  while (queue != nullptr && touched_.insert(queue).second) queue = queue->parent;
}

void LevelRecorder::touch_all(const State& state) {
  for (const auto& [path, queue] : state.queues) touch(&queue);
}

}  // namespace rota::chronicle
