#include "engine/lifecycle/timers.h"

#include "engine/projector/all_apps.h"

namespace rota {
namespace {

constexpr Duration kEmptyQueueLife = std::chrono::seconds(10);
// After a long stop, days of applications are due at once.
constexpr std::size_t kExpiriesPerTurn = 4096;

bool is_in_draining_subtree(const Queue& queue) {
  return queue.draining || (queue.parent != nullptr && is_in_draining_subtree(*queue.parent));
}

std::optional<Time> removal_time(const Queue& queue) {
  if (!queue.is_empty() || (queue.managed && !queue.draining)) return std::nullopt;
  // A dynamic queue that went would come back without its pause.
  if (queue.pause && !is_in_draining_subtree(queue)) return std::nullopt;
  return queue.draining ? queue.last_used : queue.last_used + kEmptyQueueLife;
}

}  // namespace

Timers::Timers(Journal& journal, Transitions& transitions, const LoopOptions& options)
    : journal_(journal), transitions_(transitions), options_(options) {
  for (const auto& [id, app] : journal.state().apps) plan_deadline(app);
  plan_all_removals();
}

void Timers::fire() {
  const State& state = journal_.state();
  for (const AppId id : completions_.take_due(journal_.now())) {
    const App& app = state.apps.at(id);
    if (!options_.observe) transitions_.doom_placeholders(app, Cause::Unused);
    transitions_.follow_pods(app);
  }
  for (const AppId id : apps_to_expire(state, journal_.now(), kExpiriesPerTurn)) transitions_.expire(id);
  for (const std::string& path : queue_removals_.take_due(journal_.now())) {
    const Queue& queue = state.queues.at(path);
    const std::optional<Time> due = removal_time(queue);
    if (!due || *due > journal_.now()) continue;
    const Queue& parent = *queue.parent;
    journal_.record(QueueRemoved{path});
    plan_removal(parent);
  }
}

std::optional<Time> Timers::next_expiry() const { return next_app_expiry(journal_.state()); }

void Timers::app_changed(const App& app) {
  plan_deadline(app);
  const Queue* queue = app.queue != nullptr ? app.queue : journal_.state().find_queue(app.queue_path);
  if (queue != nullptr) plan_removal(*queue);
}

void Timers::config_changed() { plan_all_removals(); }

void Timers::plan_deadline(const App& app) {
  // To a forecast, completing matters only where it frees the room of placeholders.
  const bool is_due = app.state == AppState::Completing && (!options_.is_forecast || app.placeholders.live() > 0);
  completions_.set(app.id, is_due ? app.deadline : std::nullopt);
}

void Timers::plan_removal(const Queue& queue) {
  queue_removals_.set(queue.path(), removal_time(queue));
  if (queue.parent != nullptr && !queue.parent->managed) queue_removals_.set(queue.parent->path(), std::nullopt);
}

void Timers::plan_all_removals() {
  for (const auto& [path, queue] : journal_.state().queues) plan_removal(queue);
}

}  // namespace rota
