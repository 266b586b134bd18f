#include "replay/views/pod_ends.h"

#include <fmt/core.h>

#include <ranges>

#include "engine/projector/all_apps.h"

namespace rota {
namespace {

std::string end_in_words(const PodEnd& end) {
  if (!end.exit_code) return end.reason;
  return fmt::format("{}{}exit code {}", end.reason, end.reason.empty() ? "" : ", ", *end.exit_code);
}

}  // namespace

std::string describe_move(const PodMoved& move) {
  if (move.to == PodState::Succeeded || !move.detail.empty()) return describe(move.cause, move.detail);
  const std::string detail = end_in_words(*move.end);
  if (move.cause != Cause::Ended) return describe(move.cause, detail);
  const std::string what = move.to == PodState::Failed ? "reported failed" : "stopped for its deletion";
  return detail.empty() ? what : what + ": " + detail;
}

void write_end(JsonWriter& json, const PodEnd& end) {
  json.field_if_set("endReason", end.reason);
  if (end.exit_code) json.field("exitCode", *end.exit_code);
}

std::optional<Time> end_of_work(const AppRecord& app) {
  for (const StateChange& change : app.state_log | std::views::reverse) {
    if (change.state == AppState::Completing) return change.time;
    if (change.state != AppState::Completed) break;
  }
  return app.finished;
}

std::optional<KnownApp> known_app(const State& state, const Scope& scope, std::string_view id) {
  const App* const whole = state.find_app(id);
  const auto place = whole == nullptr ? state.retired.find_newest(id) : std::nullopt;
  if (whole == nullptr && !place) return std::nullopt;
  const AppBrief app = whole != nullptr ? brief_of(*whole) : state.retired.brief(*place);
  if (!scope.sees(app)) return std::nullopt;
  return KnownApp{app.id, whole != nullptr ? scope.sees_every_pod_of(*whole) : scope.covers(app.queue_path)};
}

void write_ends(JsonWriter& json, const AppRecord& app, const Scope& scope) {
  json.begin_array();
  for (const EndTally& tally : app.ends) {
    write_end(json.begin_object(), tally.end);
    json.field("pods", tally.pods);
    if (scope.sees_every_pod_of(app)) json.field("lastPod", tally.last_pod);
    json.end_object();
  }
  json.end_array();
}

void write_preemptors(JsonWriter& json, const AppRecord& app, const Scope& scope, const State* state) {
  json.begin_array();
  for (const PreemptorTally& tally : app.preemptors) {
    const bool is_named =
        scope.is_everything() || tally.app.empty() || (state != nullptr && known_app(*state, scope, tally.app));
    json.begin_object();
    is_named ? json.field_if_set("application", tally.app) : json.field("hidden", true);
    json.field("rule", name_of(tally.rule)).field("pods", tally.pods).end_object();
  }
  json.end_array();
}

}  // namespace rota
