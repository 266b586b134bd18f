#include <algorithm>

#include "engine/projector/all_apps.h"
#include "engine/projector/books.h"
#include "engine/projector/folds.h"
#include "engine/projector/gang_history.h"
#include "engine/projector/retirement.h"

namespace rota::folds {
namespace {

using books::Entry;
using retirement::whole_app;

constexpr std::size_t kStateLogLength = 100;

void add_entry_to_totals(State& state, App& app) {
  books::add_to_totals(state, app.queue, [&app](Totals& totals) { ++totals.apps_entered[index_of(app.state)]; });
}

void note_milestones(App& app, const AppMoved& event, Time now) {
  if (app.state_log.size() == kStateLogLength) app.state_log.erase(app.state_log.begin());
  app.state_log.push_back({now, event.to});
  app.deadline = event.deadline;
  if (event.to == AppState::Starting && !app.started) app.started = now;
  if (event.to == AppState::Running) app.has_run = true;
  if (event.to == AppState::Rejected || event.to == AppState::Failing) app.failure = event.reason;
}

void finish(State& state, App& app, const AppMoved& event) {
  ROTA_CHECK(app.pods.empty(), "application " + app.spec->id + " ends while it has live pods");
  ROTA_CHECK(event.outcome, "application " + app.spec->id + " ends without an outcome");
  app.finished = state.time;
  app.outcome = event.outcome;
  app.losses = std::vector<Losses>();
  app.gang.deadline.reset();
  app.gang.time_left.reset();
  app.gang.open_orders.clear();
  app.hold = {};
  app.top = {};
  if (app.queue != nullptr) app.queue->last_used = state.time;
  books::enrol_app(state, app, Entry::Out);
}

void expire(State& state, const App& app) {
  ROTA_CHECK(app.pods.empty(), "application " + app.spec->id + " expires while it has live pods");
  books::drop_app(state, app);
}

}  // namespace

void fold(State& state, const AppSubmitted& event) {
  App& app = books::define(state, state.apps, "application");
  app.spec = event.spec;
  app.queue_path = event.queue;
  app.group = event.group;
  if (event.spec->gang) app.gang.phase = GangPhase::Gathering;
  for (const TaskGroup& group : event.spec->gang->groups) app.gang.groups.push_back({.name = group.name});
  if (event.spec->gang) gang_history::inherit_jobs(app, recall_app(state, event.spec->id).get());
  books::index_app(state, app);
  books::enrol_app(state, app, Entry::In);
  books::count_app(state, app, Entry::In);
  add_entry_to_totals(state, app);
}

void fold(State& state, const AppMoved& event) {
  if (event.to == AppState::Expired && retirement::expire(state, event.app)) return;
  App& app = whole_app(state, event.app);
  ROTA_CHECK(is_legal(app.state, event.to), "application " + app.spec->id + " cannot go from " +
                                                std::string(name_of(app.state)) + " to " +
                                                std::string(name_of(event.to)));
  books::count_app(state, app, Entry::Out);
  app.state = event.to;
  add_entry_to_totals(state, app);
  note_milestones(app, event, state.time);
  if (is_finished(event.to) && !app.finished) finish(state, app, event);
  books::count_app(state, app, Entry::In);
  if (event.to == AppState::Expired) expire(state, app);
}

void fold(State& state, const AppRegrouped& event) {
  App& app = whole_app(state, event.app);
  ROTA_CHECK(app.queue != nullptr, "application " + app.spec->id + " is in no queue");
  books::count_app(state, app, Entry::Out);
  books::enrol_app(state, app, Entry::Out);
  app.group = event.group;
  books::enrol_app(state, app, Entry::In);
  books::count_app(state, app, Entry::In);
}

void fold(State& state, const WaitingSet& event) {
  App& app = whole_app(state, event.app);
  ROTA_CHECK(app.pending_by_shape.contains(event.shape), "application " + app.spec->id + " has no such pending pod");
  auto entry = std::ranges::lower_bound(app.waiting, event.shape, {}, &Waiting::shape);
  if (entry == app.waiting.end() || entry->shape != event.shape) {
    entry = app.waiting.insert(entry, {.shape = event.shape, .since = state.time});
  } else if (entry->obstacle->reason != event.obstacle->reason) {
    entry->since = state.time;
  }
  entry->obstacle = event.obstacle;
  if (!event.obstacle) app.waiting.erase(entry);
}

void fold(State& state, const GangMoved& event) {
  App& app = whole_app(state, event.app);
  app.gang.phase = event.to;
  app.gang.open_orders.clear();
  app.gang.may_form_anew = false;
  if (event.anew) gang_history::start_anew(state, app, event.spec);
}

void fold(State& state, const GangDeadlineSet& event) {
  GangRecord& gang = whole_app(state, event.app).gang;
  gang.deadline = event.deadline;
  gang.time_left = event.left;
}

void fold(State& state, const GangBroken& event) {
  App& app = whole_app(state, event.app);
  gang_history::note_break(app, event);
  books::add_to_totals(state, app.queue, [](Totals& totals) { ++totals.gang_members_lost; });
}

void fold(State& state, const PlaceholderOrdered& event) {
  App& app = whole_app(state, event.app);
  ROTA_CHECK(app.gang.phase == GangPhase::Gathering, "application " + app.spec->id + " gathers no gang");
  app.gang.open_orders.push_back(event.order);
  ++app.gang.orders_made;
}

}  // namespace rota::folds
