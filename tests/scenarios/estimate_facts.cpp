#include "tests/scenarios/estimate_facts.h"

#include <fmt/format.h>

#include "engine/estimate/forecast.h"
#include "engine/projector/codec.h"
#include "replay/estimate/dry_run.h"
#include "replay/estimate/estimates.h"
#include "tools/estimate/proposal.h"

namespace rota {
namespace {

State base_of(const World& world) { return decode_base(encode_snapshot(world.state())); }

std::string whole_seconds(const std::optional<Time>& time) {
  return time ? std::to_string((*time - kVirtualStart) / std::chrono::seconds(1)) : "none";
}

std::string length_of(Duration length) { return length > Duration::zero() ? format_duration(length) : "none"; }

}  // namespace

Facts estimate_facts(World& world, const std::string& app) {
  const Estimates estimates = estimate_starts(base_of(world), {.now = world.cluster().now()});
  if (app.empty()) return {{"apps", std::to_string(estimates.apps.size())}};
  const auto found = estimates.apps.find(world.app(app).id);
  if (found == estimates.apps.end()) throw InputError(app + " does not wait");
  const AppEstimate& estimate = found->second;
  return {{"reason", std::string(estimate.reason)},
          {"promise", whole_seconds(estimate.promise)},
          {"start", whole_seconds(estimate.start)}};
}

Facts dry_run_facts(World& world, const std::string& manifests, const std::string& member) {
  const Time now = world.cluster().now();
  const Submitter submitter{.caller = {.user = member}, .overrides_user = !member.empty()};
  const Scope scope = member.empty() ? Scope() : Scope(*world.state().config, submitter.caller);
  auto [objects, notes] = Proposal({"dry-run", manifests}, submitter).arrivals_at(world.state(), now);
  const DryRun run = dry_run(base_of(world), {.now = now, .arrivals = std::move(objects)}, scope);
  return {{"verdict", std::string(name_of(run.verdict))},
          {"reason", run.reason.empty() ? "none" : std::string(run.reason)},
          {"message", run.message},
          {"app", run.application},
          {"queue", run.queue},
          {"user", run.user},
          {"pods", std::to_string(run.pods)},
          {"limit", length_of(run.run_time.limit)},
          {"prediction", length_of(run.run_time.prediction)},
          {"promise", whole_seconds(run.promise)},
          {"start", whole_seconds(run.start)},
          {"notes", fmt::to_string(fmt::join(notes, "; "))}};
}

}  // namespace rota
