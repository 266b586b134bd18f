#include "replay/estimate/dry_run.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/estimate/forecast.h"
#include "engine/model/catalog.h"
#include "engine/model/check.h"
#include "engine/objects/membership.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/pod_metadata.h"
#include "engine/projector/all_apps.h"
#include "engine/projector/run_times.h"
#include "replay/views/waiting.h"

namespace rota {
namespace {

constexpr std::string_view kApartMark = " (dry run)";

std::string without_apart_mark(std::string text) {
  for (std::size_t at = 0; (at = text.find(kApartMark, at)) != std::string::npos;) text.erase(at, kApartMark.size());
  return text;
}

std::string id_to_be_given(const PodObject& pod, const GroupClaim* claim, const Settings& settings) {
  PodIdentity identity = identify(pod, settings.unique_app_ids);
  const std::string_view group = claim != nullptr ? claim->name : led_worker_set(pod.meta);
  return identity.states_app || group.empty() ? std::move(identity.app_id)
                                              : app_id_for_group(pod.meta.name_space, group);
}

// Each name is changed whether or not another's work has it, or the answer would tell which.
void keep_apart(std::vector<Object>& arrivals, const State& state, const Scope& scope) {
  const auto sees = [&](const App* app) { return app != nullptr && !is_finished(app->state) && scope.sees(*app); };
  std::set<std::string> seen_groups;
  for (const auto& [id, group] : state.groups) {
    if (sees(state.find_app(group.app))) seen_groups.insert(qualified_name(*group.spec));
  }
  const Settings& settings = state.config->settings;
  for (Object& object : arrivals) {
    auto* pod = std::get_if<PodObject>(&object);
    if (pod == nullptr) continue;
    const Shared<GroupClaim> claim = membership_of(*pod, settings.gangs_disabled).membership->claim;
    if (const std::string id = id_to_be_given(*pod, claim.identity(), settings); !sees(state.find_app(id))) {
      pod->meta.labels = pod->meta.labels.merged_with({{std::string(keys::kAppId), id + std::string(kApartMark)}});
    }
    if (!claim || seen_groups.contains(Catalog::key(pod->meta.name_space, claim->name))) continue;
    GroupClaim apart = *claim;
    apart.run += kApartMark;
    pod->group_reference = Shared(std::move(apart));
  }
}

const Pod* first_rejected(const Forecast& forecast) {
  for (const auto& [id, added] : forecast.arrived()) {
    const Pod* pod = forecast.state().find_pod(id);
    if (pod != nullptr && pod->state == PodState::Rejected) return pod;
  }
  return nullptr;
}

void explain_wait(const Forecast& forecast, const App& app, const Scope& scope, DryRun& run) {
  std::vector<ShapeWait> waits = waits_of(app);
  // An application that it has joined may have pods that wait for something else.
  if (!forecast.arrived().contains(app.pods.begin()->first)) {
    std::set<ShapeId> shapes;
    for (const auto& [id, added] : forecast.arrived()) {
      if (const auto pod = app.pods.find(id); pod != app.pods.end()) shapes.insert(pod->second->shape_id);
    }
    std::erase_if(waits, [&](const ShapeWait& wait) { return !shapes.contains(wait.shape); });
  }
  const ShapeWait* const wait = main_wait(waits);
  run.reason = wait != nullptr ? wait->reason() : kInLine;
  if (wait != nullptr) run.message = without_apart_mark(waiting_message(forecast.state(), scope, app, *wait->waiting));
}

DryRun judge(const Forecast& forecast, const Scope& scope) {
  const std::shared_ptr<const App> app = recall_app(forecast.state(), forecast.arrived().begin()->second.app);
  std::optional<RunTime> longest;
  for (const auto& [id, added] : forecast.arrived()) {
    const Pod* pod = forecast.state().find_pod(id);
    run_times::stretch(longest, pod != nullptr && is_live(pod->state) ? pod->spec.run_time : added.spec.run_time);
  }
  DryRun run{.application = without_apart_mark(app->spec->id),
             .queue = app->queue_path,
             .user = app->spec->user,
             .pods = forecast.arrived().size(),
             .run_time = *longest};
  if (const Pod* rejected = first_rejected(forecast)) {
    run.verdict = DryVerdict::Rejected;
    run.reason = name_of(rejected->cause);
    run.message = without_apart_mark(describe(rejected->cause, *rejected->detail));
  } else if (forecast.starts().arrivals) {
    run.verdict = DryVerdict::Starts;
  } else if (!app->pods.empty()) {
    explain_wait(forecast, *app, scope, run);
  }
  return run;
}

}  // namespace

DryRun dry_run(State state, ForecastOptions options, const Scope& scope) {
  if (!state.config) throw InputError("no configuration is in force at that point, so nothing would be scheduled");
  if (!scope.is_everything()) keep_apart(options.arrivals, state, scope);
  Forecast forecast(std::move(state), std::move(options));
  forecast.begin();
  if (forecast.arrived().empty()) throw InputError("it has only placeholders, and no pod that would run");
  DryRun run = judge(forecast, scope);
  if (run.verdict == DryVerdict::Rejected) return run;
  forecast.finish();
  run.start = forecast.starts().arrivals;
  run.cut_at = forecast.cut_at();
  if (const Holder* holder = forecast.holder_in(forecast.arrived().begin()->second.app)) {
    if (holder->pod >= forecast.arrived().begin()->first) run.promise = holder->promise;
  }
  // As when a Hard gang runs out of time.
  if (const Pod* rejected = run.start ? nullptr : first_rejected(forecast)) {
    run.message += "; in the end it is rejected: " + without_apart_mark(describe(rejected->cause, *rejected->detail));
  }
  return run;
}

}  // namespace rota
