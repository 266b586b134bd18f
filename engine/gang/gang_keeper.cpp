#include "engine/gang/gang_keeper.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "engine/gang/forming.h"
#include "engine/gang/originator.h"
#include "engine/lifecycle/admission.h"
#include "engine/model/check.h"
#include "engine/objects/placeholder.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"

namespace rota {
namespace {

std::string placeholders_in_words(std::int64_t count) {
  return fmt::format("{} placeholder{}", count, count == 1 ? "" : "s");
}

// Once all placeholders are allocated only their binds are awaited, and a timeout would throw a whole gang away.
bool is_being_bound(const App& app) {
  return app.gang.phase == GangPhase::Gathering && app.gang.open_orders.empty() && app.placeholders.pending() == 0 &&
         app.placeholders.holding() > 0;
}

}  // namespace

GangKeeper::GangKeeper(Journal& journal, Transitions& transitions, bool observing)
    : journal_(journal), transitions_(transitions), observing_(observing) {
  for (const auto& [id, app] : journal.state().apps) {
    if (!is_finished(app.state) && (app.spec->gang || app.placeholders.live() > 0 || app.gang.may_form_anew))
      changed_.insert(id);
  }
}

void GangKeeper::pod_changed(const Pod& pod, const PodBefore& before) {
  const App* app = before.app != nullptr ? before.app : pod.app;
  if (app == nullptr) return;
  if (pod.spec.placeholder || app->gang.phase == GangPhase::Gathering || is_between_runs(*app))
    changed_.insert(app->id);
  if (pod.spec.placeholder && (!is_live(pod.state) || !is_staying_placeholder(pod))) accounted_for_.erase(app->id);
}

void GangKeeper::app_changed(const App& app) {
  if (!app.spec->gang) return;
  if (app.gang.open_orders.empty()) accounted_for_.erase(app.id);
  changed_.insert(app.id);
  deadlines_.set(app.id, observing_ ? std::nullopt : app.gang.deadline);
}

void GangKeeper::advance() {
  while (!repaused_queues_.empty()) {
    const Queue* top = journal_.state().find_queue(repaused_queues_.extract(repaused_queues_.begin()).value());
    if (top == nullptr) continue;
    for_each_queue_under(*top, [this](const Queue& queue) {
      for (const auto& [id, app] : queue.apps) {
        if (app->gang.deadline || app->gang.time_left) changed_.insert(id);
      }
    });
  }
  for (const AppId id : awaiting_members_.take_due(journal_.now())) changed_.insert(id);
  while (!changed_.empty()) {
    const AppId id = changed_.extract(changed_.begin()).value();
    const App* app = journal_.state().find_app(id);
    if (app != nullptr && !is_finished(app->state)) advance(*app);
  }
}

void GangKeeper::advance(const App& app) {
  const bool has_begun = app.gang.has_formed_anew ? app.real.staying() > 0 : app.started.has_value();
  if (app.gang.phase == GangPhase::Gathering && has_begun) {
    complete(app, "a real pod already has a node");
  }
  if (observing_) return;
  if (const Pod* founder = find_new_founder(app)) form_anew(app, *founder);
  if (app.gang.phase == GangPhase::Gathering) gather(app);
  if (app.gang.phase != GangPhase::Gathering) tidy_up(app);
  // Placeholders that were bound before the log began have no deadline yet.
  const auto holds_on = [](const auto& entry) {
    return is_staying_placeholder(*entry.second) && is_holding(entry.second->state);
  };
  const bool has_clock = app.gang.deadline || app.gang.time_left;
  if (!has_clock && app.placeholders.holding() > 0 && std::ranges::any_of(app.pods, holds_on)) {
    set_deadline(app, (app.gang.has_formed_anew ? journal_.now() : app.spec->submitted) + app.spec->gang->timeout);
  }
  follow_suspension(app);
  deadlines_.set(app.id, is_being_bound(app) ? std::nullopt : app.gang.deadline);
}

// The clock of a gang that is gathering starts again in its turn.
void GangKeeper::follow_suspension(const App& app) {
  if (const std::optional<Suspension> suspension = suspension_of(app)) {
    if (!app.gang.deadline) return;
    const Duration left = time_left_at(*suspension, app, *app.gang.deadline, app.spec->gang->timeout);
    journal_.record(GangDeadlineSet{.app = app.id, .left = left});
  } else if (app.gang.deadline && find_hold_on_placeholders(app)) {
    stop_clock(app);
  } else if (app.gang.time_left && app.gang.phase != GangPhase::Gathering) {
    set_deadline(app, journal_.now() + *app.gang.time_left);
  }
}

void GangKeeper::form_anew(const App& app, const Pod& founder) {
  const Shared<GangSpec>& declared = founder.spec.other_gang;
  const Shared<GangSpec> changed = declared != app.spec->gang ? declared : Shared<GangSpec>();
  const std::string refusal = changed ? why_gang_never_fits(journal_.state(), *changed, {.queue = app.queue_path}) : "";
  if (!refusal.empty()) return reject_waiting_pods(app, Cause::AppRejected, refusal);
  journal_.record(
      GangMoved{app.id, GangPhase::Gathering, "it forms anew for " + qualified_name(founder.spec), true, changed});
  set_deadline(app, std::nullopt);
  transitions_.doom_placeholders(app, Cause::Unused);
  for (const auto& [id, pod] : app.pods) {
    if (pod->reserved_node != nullptr) journal_.record(ReservationSet{id});
  }
  transitions_.follow_pods(app);
}

void GangKeeper::gather(const App& app) {
  if (!is_wanted(app)) {
    transitions_.doom_placeholders(app, Cause::Unused);
    if (!app.gang.open_orders.empty()) journal_.record(GangMoved{app.id, GangPhase::Gathering, "no real pod is left"});
    set_deadline(app, std::nullopt);
    return;
  }
  if (const std::optional<Time> due = last_members_due(app); due > journal_.now()) {
    awaiting_members_.set(app.id, due);
    return;
  }
  // Counting them at each arrival would be quadratic.
  const auto made_or_ordered = [&app] { return app.placeholders.live() + std::ssize(app.gang.open_orders); };
  const auto known = accounted_for_.find(app.id);
  if (known == accounted_for_.end() || known->second != made_or_ordered() || is_finishing(app)) order_missing(app);
  if (!app.gang.open_orders.empty()) accounted_for_[app.id] = made_or_ordered();
  const auto is_awaited = [](const auto& entry) {
    return is_staying_placeholder(*entry.second) && entry.second->state < PodState::Bound;
  };
  if (app.gang.phase != GangPhase::Gathering || !app.gang.open_orders.empty() ||
      std::ranges::any_of(app.pods | std::views::reverse, is_awaited)) {
    return;
  }
  complete(app, "all placeholders are bound");
  tell_originator(journal_, app, false, "GangReservationComplete",
                  "All placeholders of " + app.spec->id + " are bound");
}

// Its unused placeholders get the whole timeout again.
void GangKeeper::complete(const App& app, std::string reason) {
  journal_.record(GangMoved{app.id, GangPhase::Complete, std::move(reason)});
  if (app.gang.deadline || app.gang.time_left) set_deadline(app, journal_.now() + app.spec->gang->timeout);
}

void GangKeeper::order_missing(const App& app) {
  std::map<std::string_view, std::int64_t> missing = members_wanted(app);
  for (const Shared<PlaceholderOrder>& order : app.gang.open_orders) --missing[order->task_group];
  // Those that hold a node are counted first, so that a surplus is taken from the ones that wait.
  for (const bool holding : {true, false}) {
    for (const auto& [id, pod] : app.pods) {
      if (!is_staying_placeholder(*pod) || is_holding(pod->state) != holding) continue;
      if (--missing[pod->spec.task_group] < 0) transitions_.doom(*pod, {.cause = Cause::Unused});
    }
  }
  if (std::ranges::none_of(missing, [](const auto& entry) { return entry.second > 0; })) return;

  const Pod* owner = choose_owner(journal_.state(), app);
  if (owner == nullptr) {
    give_up(app, "no pod is left in namespace " + app.spec->name_space + " to own them");
    return;
  }
  std::set<std::string_view> names;
  for (const auto& [id, pod] : app.pods) names.insert(pod->spec.name);
  // Placeholders that were found, not ordered, have used serial numbers too.
  std::int64_t serial = app.gang.orders_made;
  for (const TaskGroupTotals& group : app.gang.groups) serial += group.added;
  std::int64_t ordered = 0;
  for (const TaskGroup& group : app.spec->gang->groups) {
    while (missing[group.name] > 0) {
      std::string name = placeholder_name(*app.spec, group.name, ++serial);
      if (names.contains(name)) continue;
      journal_.record(PlaceholderOrdered{
          app.id, Shared(PlaceholderOrder{std::move(name), group.name, owner->spec.name, owner->spec.uid})});
      --missing[group.name];
      ++ordered;
    }
  }
  tell_originator(journal_, app, false, "CreatingPlaceholders",
                  fmt::format("Creating {} for {}", placeholders_in_words(ordered), app.spec->id));
}

void GangKeeper::tidy_up(const App& app) {
  const bool overdue = app.state == AppState::Completing && app.deadline <= journal_.now();
  if (app.gang.phase == GangPhase::Ordinary || overdue) {
    transitions_.doom_placeholders(app, Cause::Unused);
  } else if (app.placeholders.pending() > 0) {
    for (const auto& [id, pod] : app.pods) {
      if (pod->spec.placeholder && pod->state == PodState::Pending) transitions_.doom(*pod, {.cause = Cause::Unused});
    }
  }
  if (app.placeholders.live() == 0) set_deadline(app, std::nullopt);
}

void GangKeeper::start_clock(const App& app) {
  ROTA_CHECK(app.gang.phase == GangPhase::Gathering && !app.gang.deadline,
             "the clock of " + app.spec->id + " cannot start");
  set_deadline(app, journal_.now() + app.gang.time_left.value_or(app.spec->gang->timeout));
}

void GangKeeper::stop_clock(const App& app) {
  ROTA_CHECK(app.gang.phase == GangPhase::Gathering && app.gang.deadline,
             "the clock of " + app.spec->id + " cannot stop");
  journal_.record(GangDeadlineSet{.app = app.id, .left = std::max(*app.gang.deadline - journal_.now(), Duration())});
}

void GangKeeper::order_anew(const App& app) {
  journal_.record(GangMoved{app.id, GangPhase::Gathering, "the name of a placeholder is taken"});
}

void GangKeeper::give_up(const App& app, const std::string& refusal) {
  const std::string reason = "placeholders cannot be created: " + refusal;
  journal_.record(GangMoved{app.id, GangPhase::Ordinary, reason});
  set_deadline(app, std::nullopt);
  transitions_.doom_placeholders(app, Cause::Unused);
  tell_originator(journal_, app, true, "PlaceholderCreateFailed", "Scheduled without a gang, since " + reason);
}

void GangKeeper::fire_deadlines() {
  advance();
  for (const AppId id : deadlines_.take_due(journal_.now())) time_out(journal_.state().apps.at(id));
}

void GangKeeper::time_out(const App& app) {
  ROTA_CHECK(app.gang.deadline <= journal_.now(), "the gang of " + app.spec->id + " times out early");
  const GangSpec& gang = *app.spec->gang;
  set_deadline(app, std::nullopt);
  if (app.gang.phase != GangPhase::Gathering) {
    const auto is_unused = [](const auto& entry) { return is_staying_placeholder(*entry.second); };
    if (const auto unused = std::ranges::count_if(app.pods, is_unused); unused > 0) {
      tell_originator(journal_, app, true, "PlaceholderTimeOut",
                      placeholders_in_words(unused) + " went unused until the timeout");
    }
    transitions_.doom_placeholders(app, Cause::TimedOut);
    return;
  }

  const std::string reason = "the gang did not fit within " + format_duration(gang.timeout);
  tell_originator(journal_, app, true, "PlaceholderTimeOut", "Deleting the placeholders, since " + reason);
  if (!gang.hard) tell_originator(journal_, app, true, "GangSchedulingFailed", "Its pods are now scheduled one by one");
  journal_.record(GangMoved{app.id, GangPhase::Ordinary, reason});
  transitions_.doom_placeholders(app, Cause::TimedOut);
  // Otherwise a pod of its last run has hung, and keeps it running.
  if (app.state == AppState::Accepted)
    transitions_.move(app, gang.hard ? AppState::Failing : AppState::Resuming, reason);
  if (gang.hard) reject_waiting_pods(app, Cause::TimedOut, reason);
  transitions_.follow_pods(app);
}

void GangKeeper::reject_waiting_pods(const App& app, Cause cause, const std::string& reason) {
  for (const auto& [id, pod] : std::map(app.pods)) {
    if (!pod->spec.placeholder && pod->state == PodState::Pending) transitions_.reject(*pod, cause, reason);
  }
}

void GangKeeper::set_deadline(const App& app, std::optional<Time> deadline) {
  if (deadline != app.gang.deadline || app.gang.time_left) journal_.record(GangDeadlineSet{app.id, deadline});
}

}  // namespace rota
