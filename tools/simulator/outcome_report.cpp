#include "tools/simulator/outcome_report.h"

#include <fmt/core.h>

#include "engine/objects/text.h"
#include "engine/projector/all_apps.h"
#include "engine/queues/group.h"
#include "engine/queues/obstacles.h"
#include "replay/views/holders.h"

namespace rota {
namespace {

constexpr std::size_t kMostRows = 20;

std::optional<Duration> between(const std::optional<Time>& from, const std::optional<Time>& to) {
  return from && to ? std::optional(*to - *from) : std::nullopt;
}

std::string span(const std::optional<Time>& from, const std::optional<Time>& to) {
  const std::optional<Duration> length = between(from, to);
  return length ? format_duration(*length) : "-";
}

// Empty if it does not wait.
std::string why_it_waits(const State& state, const App& app) {
  if (app.waiting.empty()) return "";
  const Waiting& first = app.waiting.front();
  return explain_obstacle(state, app, *first.obstacle, amount_waited_for(state, app, first.shape));
}

void add_table(const State& state, std::size_t width, std::vector<std::string>& lines) {
  audit::Table table{.columns = {"application", "queue", "state", "outcome", "waited", "startToFinish"}};
  AppList shown(state);
  const std::size_t total = shown.size();
  shown.cut(0, kMostRows);
  shown.for_each([&table](const App& app) {
    table.rows.push_back({app.spec->id, app.queue_path, app.state, app.outcome, span(app.spec->submitted, app.started),
                          span(app.started, app.finished)});
  });
  const std::string text = audit::render_table(table, {.width = width});
  for (const std::string_view line : split(trimmed(text), '\n')) lines.emplace_back(line);
  if (total > kMostRows) lines.push_back(fmt::format("... and {} more", total - kMostRows));
  lines.emplace_back();
}

void add_reasons(const State& state, std::vector<std::string>& lines) {
  std::vector<std::string> reasons;
  const auto may_have_reason = [](const AppBrief& app) { return app.state != AppState::Completed; };
  AppList(state, may_have_reason).for_each([&](const App& app) {
    if (reasons.size() >= kMostRows) return;
    if (!app.failure.empty())
      reasons.push_back(fmt::format("{} is {}: {}", app.spec->id, name_of(app.state), app.failure));
    if (const Queue* leaf = leaf_held_by(app)) {
      reasons.push_back(fmt::format("{} is the holder of {}: promised {}, due {}", app.spec->id, leaf->path(),
                                    format_time(leaf->holder->promise), format_time(leaf->holder->due)));
    }
    if (!app.waiting.empty()) reasons.push_back(fmt::format("{} waits: {}", app.spec->id, why_it_waits(state, app)));
  });
  if (reasons.empty()) return;
  lines.insert(lines.end(), reasons.begin(), reasons.end());
  lines.emplace_back();
}

std::string applications_by_state(const State& state) {
  std::string text;
  for (std::size_t index = 0; index < kNames<AppState>.size(); ++index) {
    const std::int64_t count = state.apps_by_state.at(index);
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, kNames<AppState>.at(index));
  }
  return text.empty() ? "none" : text;
}

}  // namespace

std::vector<std::string> outcome_report(const State& state, std::size_t width) {
  std::vector<std::string> lines;
  if (number_of_apps(state) > 0) add_table(state, width, lines);
  add_reasons(state, lines);
  lines.push_back(fmt::format("Nodes:         {}", state.nodes.size()));
  lines.push_back("Applications:  " + applications_by_state(state));
  lines.push_back(fmt::format("Pods:          {} placed, {} still running, {} pending, {} preempted, {} rejected",
                              state.totals.pods_allocated, state.real_pods.holding(), state.real_pods.pending(),
                              state.totals.pods_preempted, state.totals.pods_rejected));
  return lines;
}

void add_outcome(const State& state, audit::Document& document) {
  document.add("nodes", state.nodes.size());
  document.add("placedPods", state.totals.pods_allocated);
  document.add("runningPods", state.real_pods.holding());
  document.add("pendingPods", state.real_pods.pending());
  document.add("preemptedPods", state.totals.pods_preempted);
  document.add("rejectedPods", state.totals.pods_rejected);
  audit::Table table{"applications",
                     "Applications",
                     {"application", "queue", "state", "outcome", "waitedSeconds", "startToFinishSeconds", "reason"}};
  AppList(state).for_each([&](const App& app) {
    table.rows.push_back({app.spec->id, app.queue_path, app.state, app.outcome,
                          between(app.spec->submitted, app.started), between(app.started, app.finished),
                          app.failure.empty() ? why_it_waits(state, app) : app.failure});
  });
  document.add(std::move(table));
}

}  // namespace rota
