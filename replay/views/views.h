#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "replay/views/viewer.h"

// The views of a state as JSON text, without a final line break. REST and `rota replay` both show these, and
// docs/rest.md lists their fields.

namespace rota {

std::string counts_json(const State& state, std::string_view log_id);
// Every application that has not expired, in the order of submission.
std::string apps_json(const State& state, const Viewer& viewer = {});
// The root queue with all below it; null until there is a configuration.
std::string queues_json(const State& state, const Viewer& viewer = {});
// By name.
std::string nodes_json(const State& state, const Viewer& viewer = {});
// Our live pods, in the order in which they were taken in.
std::string pods_json(const State& state, const Viewer& viewer = {});
// The leaves' holders, the oldest first.
std::string holders_json(const State& state, const Viewer& viewer = {});
// By listed level, then by resource.
std::string fragmentation_json(const State& state);
// By resource, as `service.deviceResources` lists them.
std::string gpus_json(const State& state);
// history_rows(), with the fields of both history routes in each row.
std::string history_json(const State& state, Time until);

struct HistoryPoint {
  Time time;  // The end of the interval, or `until` for the one under way.
  std::int64_t running_apps = 0;
  std::int64_t running_pods = 0;
  std::int64_t cumulative_pods = 0;
};

// One for each interval from the log's first to the one that holds `until`, idle ones too; the newest kHistoryLength.
// An `until` before the state's time counts as the state's time.
std::vector<HistoryPoint> history_rows(const State& state, Time until);

}  // namespace rota
