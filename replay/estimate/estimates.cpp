#include "replay/estimate/estimates.h"

#include <algorithm>
#include <utility>

#include "engine/estimate/forecast.h"
#include "replay/views/waiting.h"

namespace rota {
namespace {

// What could start at once is said to start at `from`, which should not lie far back.
constexpr Duration kLongestKept = std::chrono::minutes(1);

std::string_view main_reason(const App& app) {
  const std::vector<ShapeWait> waits = waits_of(app);
  const ShapeWait* const wait = main_wait(waits);
  return wait != nullptr ? wait->reason() : kInLine;
}

// Whether the scheduler has found no node for any of its pods, with their device claims. If they fit at once by counts,
// it is what they select that keeps them waiting, and a forecast knows nothing of that.
bool lacks_claimed_devices(const State& state, const App& app) {
  return std::ranges::all_of(app.pending_by_shape, [&](const auto& each) {
    const Waiting* const waiting = find_waiting(app, each.first);
    return waiting != nullptr && waiting->obstacle->reason == WaitReason::NoNodeFits &&
           waiting->obstacle->detail.find("terminating") == std::string::npos &&
           !state.shapes.at(each.first).spec->devices->digest.empty();
  });
}

}  // namespace

std::optional<Time> Estimates::start_of(AppId app) const {
  const auto found = apps.find(app);
  return found == apps.end() ? std::nullopt : found->second.start;
}

std::optional<Time> Estimates::start_of(PodId pod) const {
  const auto found = pods.find(pod);
  return found == pods.end() ? std::nullopt : std::optional(found->second);
}

Estimates estimate_starts(State state, ForecastOptions options) {
  Estimates estimates{.seq = state.seq, .from = options.now, .good_until = options.now + kLongestKept};
  std::map<AppId, std::vector<PodId>> choosy;
  for (const auto& [id, app] : state.apps) {
    if (app.pending_by_shape.empty()) continue;
    estimates.apps.emplace_hint(estimates.apps.end(), id, AppEstimate{app.spec, app.queue_path, main_reason(app)});
    if (!lacks_claimed_devices(state, app)) continue;
    for (const auto& [pod_id, pod] : app.pods) choosy[id].push_back(pod_id);
  }
  if (estimates.apps.empty()) return estimates;

  Forecast forecast(std::move(state), std::move(options));
  forecast.begin();
  forecast.finish();
  for (auto& [id, app] : estimates.apps) {
    if (const Holder* holder = forecast.holder_in(id)) app.promise = holder->promise;
  }
  for (const auto& [id, start] : forecast.starts().apps) estimates.apps.at(id).start = start;
  estimates.pods = forecast.starts().pods;
  for (const auto& [id, pods] : choosy) {
    std::optional<Time>& start = estimates.apps.at(id).start;
    if (start != estimates.from) continue;
    start.reset();
    for (const PodId pod : pods) estimates.pods.erase(pod);
  }
  estimates.good_until = *earliest(estimates.good_until, forecast.first_end());
  estimates.cut_at = forecast.cut_at();
  return estimates;
}

std::string describe_cut(Time cut_at) {
  return "playing the scheduler forward was too much work, and stopped at " + format_time(cut_at) +
         "; what starts later has no estimate";
}

}  // namespace rota
