#include "replay/views/pod_ends.h"

#include <fmt/core.h>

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

void write_ends(JsonWriter& json, const AppRecord& app) {
  json.begin_array();
  for (const EndTally& tally : app.ends) {
    write_end(json.begin_object(), tally.end);
    json.field("pods", tally.pods).field("lastPod", tally.last_pod).end_object();
  }
  json.end_array();
}

void write_preemptors(JsonWriter& json, const AppRecord& app) {
  json.begin_array();
  for (const PreemptorTally& tally : app.preemptors) {
    json.begin_object().field_if_set("application", tally.app).field("rule", name_of(tally.rule));
    json.field("pods", tally.pods).end_object();
  }
  json.end_array();
}

}  // namespace rota
