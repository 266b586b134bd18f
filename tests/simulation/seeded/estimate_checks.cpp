#include "tests/simulation/seeded/estimate_checks.h"

#include <algorithm>

#include "engine/estimate/forecast.h"
#include "engine/model/check.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"
#include "replay/estimate/estimates.h"

namespace rota {

void EstimateChecks::now_and_then(const State& state) {
  if (state.real_pods.pending() == 0 || !dice_.one_in(100)) return;
  const std::string snapshot = encode_snapshot(state);
  const ForecastOptions options{.now = state.time + dice_.up_to(std::chrono::seconds(5)), .most_steps = 50'000};
  const Estimates estimates = estimate_starts(decode_snapshot(snapshot), options);
  ROTA_CHECK(!estimates.cut_at, "a forecast of a small cluster does not come to rest");

  Forecast again(decode_snapshot(snapshot), options);
  again.begin();
  again.finish();
  const std::vector<std::string> faults = check_invariants(again.state());
  ROTA_CHECK(faults.empty(), "in a forecast, " + faults.front());
  ROTA_CHECK(std::ranges::includes(again.starts().pods, estimates.pods), "two forecasts of one state differ");
  for (const auto& [id, app] : estimates.apps) {
    ROTA_CHECK(app.start.value_or(options.now) >= options.now, app.spec->id + " is estimated to start in the past");
  }
  ROTA_CHECK(encode_snapshot(state) == snapshot, "a forecast has changed the state");
}

}  // namespace rota
