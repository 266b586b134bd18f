#include "tools/http/health.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "engine/projector/invariants.h"

namespace rota {
namespace {

constexpr Duration kAlarmLasts = std::chrono::hours(1);

std::string invariant_fault(const State& state) {
  // Decoding every retired application would hold the state for seconds. `rota verify` does that.
  const std::vector<std::string> faults = check_invariants(state, state.seq);
  if (faults.size() <= 1) return faults.empty() ? "" : faults.front();
  return fmt::format("{} (and {} more)", faults.front(), faults.size() - 1);
}

}  // namespace

std::vector<HealthFact> check_state(const Scene& scene, std::optional<Time> last_bind_by_other) {
  const State& state = scene.state;
  std::string rival;
  if (has_rival(scene.now, last_bind_by_other)) {
    rival =
        fmt::format("another scheduler bound a pod of the scheduler name \"{}\" at {}; stop it, or run with --observe",
                    state.scheduler.scheduler_name, format_time(*last_bind_by_other));
  }
  return {{"Invariants", "Every count and sum equals a recount from scratch", invariant_fault(state)},
          {"Configuration", "The newest queue configuration is in force", state.config_refusal},
          {"Sole scheduler", "Nothing else has bound Rota's pods in the last hour", rival}};
}

HealthFact log_fact(std::string fault) {
  return {"Log", "The log is open and its frames can be read", std::move(fault)};
}

bool has_rival(Time now, std::optional<Time> last_bind_by_other) {
  return last_bind_by_other && *last_bind_by_other <= now && now - *last_bind_by_other < kAlarmLasts;
}

std::string health_json(const std::vector<HealthFact>& facts) {
  const auto holds = [](const HealthFact& fact) { return fact.fault.empty(); };
  return json_object([&](JsonWriter& json) {
    json.field("Healthy", std::ranges::all_of(facts, holds)).key("HealthChecks").begin_array();
    for (const HealthFact& fact : facts) {
      json.begin_object()
          .field("Name", fact.name)
          .field("Succeeded", holds(fact))
          .field("Description", fact.description);
      json.field("DiagnosisMessage", holds(fact) ? "No fault found" : fact.fault).end_object();
    }
    json.end_array();
  });
}

}  // namespace rota
