#include <algorithm>

#include "engine/projector/books.h"
#include "engine/projector/folds.h"
#include "engine/projector/retirement.h"

namespace rota::folds {
namespace {

App& commanded_app(State& state, AppId id) {
  App& app = retirement::whole_app(state, id);
  ROTA_CHECK(app.queue != nullptr, "application " + app.spec->id + " is in no queue");
  return app;
}

// A pod that has had a node is released in the queues that it leaves, and allocated in those that it comes to.
void hand_over_totals(const App& app, Queue& from, Queue& to) {
  const std::int64_t pods = std::ranges::count_if(app.pods, [](const auto& entry) {
    return !entry.second->spec.placeholder && entry.second->ever_allocated && !entry.second->returned;
  });
  for (Queue* left = &from; !is_in_subtree(to.path(), left->path()); left = left->parent) {
    left->totals.pods_released += pods;
  }
  for (Queue* joined = &to; !is_in_subtree(from.path(), joined->path()); joined = joined->parent) {
    joined->totals.pods_allocated += pods;
  }
}

void move_to_queue(State& state, App& app, const CommandGiven& event) {
  ROTA_CHECK(app.real.holding() + app.placeholders.holding() == 0,
             "application " + app.spec->id + " moves while it holds a node");
  Queue& old_leaf = *app.queue;
  if (old_leaf.holder && old_leaf.holder->app == app.id) books::set_holder(state, old_leaf, {});
  old_leaf.last_used = state.time;
  books::count_app(state, app, books::Entry::Out);
  books::enrol_app(state, app, books::Entry::Out);
  app.queue_path = event.queue;
  app.group = event.group;
  app.waiting.clear();
  app.top = {};
  books::enrol_app(state, app, books::Entry::In);
  books::count_app(state, app, books::Entry::In);
  hand_over_totals(app, old_leaf, books::existing_queue(state, event.queue));
}

}  // namespace

void fold(State& state, const CommandGiven& event) {
  ROTA_CHECK(event.directive && event.directive->seq == state.seq && event.directive->time == state.time,
             "a command has another place in the log than it says");
  const Shared<Directive> none;
  if (is_about_queue(event.kind)) {
    books::existing_queue(state, event.queue).pause = event.kind == CommandKind::Pause ? event.directive : none;
    return;
  }
  App& app = commanded_app(state, event.app);
  if (event.kind == CommandKind::Hold) app.hold = event.directive;
  if (event.kind == CommandKind::Release) app.hold = none;
  if (event.kind == CommandKind::Top) app.top = event.directive;
  if (event.kind == CommandKind::Cancel) app.cancellation = event.directive;
  if (event.kind != CommandKind::Move) return;
  move_to_queue(state, app, event);
  app.move = event.directive;
}

void fold(State& state, const CommandLapsed& event) {
  if (event.app == AppId::None) {
    books::existing_queue(state, event.queue).pause = {};
  } else {
    commanded_app(state, event.app).hold = {};
  }
}

}  // namespace rota::folds
