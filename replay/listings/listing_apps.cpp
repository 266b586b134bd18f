#include <fmt/format.h>

#include <algorithm>

#include "engine/projector/all_apps.h"
#include "engine/queues/directives.h"
#include "replay/listings/group_tables.h"
#include "replay/listings/listing.h"
#include "replay/listings/listing_work.h"
#include "replay/views/app_filters.h"
#include "replay/views/demand.h"
#include "replay/views/waits.h"

namespace rota::audit {
namespace {

// A name can match all of a long log.
constexpr std::size_t kMostListedMatches = 1000;

Tone tone_of(AppState state) {
  if (counts_as_running(state)) return Tone::Good;
  if (state == AppState::Failing || state == AppState::Failed || state == AppState::Rejected) return Tone::Bad;
  return state == AppState::Completing || is_finished(state) ? Tone::Faint : Tone::Warning;
}

Tone tone_of(Outcome outcome) {
  if (outcome == Outcome::Failed || outcome == Outcome::Rejected) return Tone::Bad;
  return outcome == Outcome::Succeeded ? Tone::Good : Tone::Faint;
}

Cell reasons_cell(const App& app) {
  std::vector<std::string_view> reasons;
  for (const Waiting& waiting : app.waiting) {
    const std::string_view reason = name_of(waiting.obstacle->reason);
    if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
  }
  return Cell(fmt::to_string(fmt::join(reasons, ", "))).in(reasons.empty() ? Tone::Plain : Tone::Warning);
}

std::string commands_on(const App& app, const Scope& scope) {
  std::vector<std::string> parts;
  if (app.cancellation) parts.push_back(describe_directive("cancelled", *app.cancellation));
  if (app.hold) parts.push_back(describe_directive("held", *app.hold));
  if (app.top) parts.push_back(describe_directive("top", *app.top));
  if (app.move) parts.push_back(describe_directive("moved", *app.move));
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    if (pause_applies(*queue, app)) parts.push_back(describe_pause(scope, *queue));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::vector<Cell> app_row(const Viewpoint& at, const App& app, TopologyFigures& figures) {
  const AppSpec& spec = *app.spec;
  WaitCounts waits;
  waits.add(waits_of(app));
  std::vector<Cell> row{spec.id,
                        spec.known_as,
                        spec.name_space,
                        app.queue_path,
                        spec.user,
                        Cell(app.state).in(tone_of(app.state)),
                        app.outcome ? Cell(*app.outcome).in(tone_of(*app.outcome)) : Cell(),
                        spec.submitted,
                        at.age_of(spec.submitted),
                        app.finished,
                        app.real.holding(),
                        waits.pods,
                        app.allocated,
                        demand_of(at.state, app),
                        reasons_cell(app),
                        commands_on(app, at.scope()),
                        cause_of_wait(at, app),
                        standing_in_words(at.state, app),
                        spans_in_words(figures, app)};
  if (at.estimated_start) row.push_back(app.pending_by_shape.empty() ? Cell() : Cell(at.estimated_start(app.id)));
  return row;
}

// All that the index keeps of it.
App remains_of(const FoundWork& work) {
  App app;
  app.id = work.instance;
  app.spec = Shared(AppSpec{.id = work.id,
                            .name_space = work.name_space,
                            .user = work.user,
                            .submitted = work.submitted,
                            .known_as = work.known_as});
  app.queue_path = work.queue;
  app.state = AppState::Expired;
  app.outcome = work.outcome;
  app.finished = work.finished;
  return app;
}

AppFilter filter_of_states(const Selection& selection) {
  std::vector<std::string_view> states(selection.states.begin(), selection.states.end());
  std::ranges::replace(states, std::string_view("pending"), "waiting");
  std::ranges::replace(states, std::string_view("paused"), "held");
  return state_filter(selection.has_finished ? fmt::to_string(fmt::join(states, ",")) : "unfinished");
}

// Only the index knows all names, and what has expired.
void add_indexed_apps(Table& table, const Viewpoint& at) {
  const AppFilter has_state = filter_of_states(at.selection);
  bool is_known = false;
  WorkQuery query = query_for(at);
  query.limit = kMostListedMatches;
  query.wanted = [&](const FoundWork& work) {
    is_known = true;
    const AppBrief expired{.state = AppState::Expired, .outcome = work.outcome};
    return at.selection.takes(work.queue, work.user, work.name_space) &&
           has_state(find_brief(at.state, work.instance).value_or(expired));
  };
  const WorkFound found = find_work(at.log, query);
  if (!is_known && !at.selection.name.empty())
    fail_to_list("application", at.selection.name, [&](NearMatches& matches) { offer_work_names(at, matches); });
  TopologyFigures figures(at.state);
  for (const FoundWork& work : found.page) {
    const std::shared_ptr<const App> app = recall_app(at.state, work.instance);
    table.rows.push_back(app ? app_row(at, *app, figures) : app_row(at, remains_of(work), figures));
  }
  if (found.total == found.page.size()) return;
  at.output.remark(fmt::format("{} older or less exact matches are left out; give more of a name, or a filter",
                               found.total - found.page.size()));
}

void add_apps(Table& table, const Viewpoint& at) {
  if (!at.selection.name.empty() || at.selection.states.contains(name_of(AppState::Expired))) {
    return add_indexed_apps(table, at);
  }
  const AppFilter has_state = filter_of_states(at.selection);
  const auto is_wanted = [&](const AppBrief& app) { return at.scope().sees(app) && has_state(app); };
  TopologyFigures figures(at.state);
  AppList(at.state, is_wanted).for_each([&](const App& app) {
    if (at.selection.takes(app.queue_path, app.spec->user, app.spec->name_space))
      table.rows.push_back(app_row(at, app, figures));
  });
}

}  // namespace

Listing app_listing() {
  std::vector<std::string_view> states(kNames<AppState>.begin(), kNames<AppState>.end());
  states.insert(states.end(), {"Succeeded", "Cancelled", "NeverStarted", "Unknown", "waiting", "pending", "held",
                               "paused", "unfinished"});
  return {.plural = "applications",
          .columns = {.columns = {"application", "knownAs", "namespace", "queue", "user", "state", "outcome",
                                  "submitted", kAgeColumn, "finished", "pods", "pending", "allocated", "demand",
                                  "waitsOn", "commands", "why", "members", "span"},
                      .sentences = {"why", "commands"},
                      .spare = {"span", "allocated", "submitted", kAgeColumn, "user", "pods", "pending"},
                      .only_if_used = {"knownAs", "commands", "why", "members", "span"}},
          .wide_in_get = {"namespace", "submitted", "finished", "demand", "why"},
          .wide_in_replay = {"namespace", kAgeColumn, "finished", "demand", "why"},
          .states = std::move(states),
          .add_rows = add_apps};
}

}  // namespace rota::audit
