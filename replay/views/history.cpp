#include "replay/views/history.h"

#include <algorithm>
#include <cstdint>

#include "engine/objects/json_writer.h"
#include "replay/views/units.h"
#include "replay/views/views.h"

namespace rota {
namespace {

enum class Columns : std::uint8_t { Apps, Containers, Both };

std::string rows_json(const State& state, Time until, Columns columns) {
  return json_array([&](JsonWriter& json) {
    for (const HistoryPoint& row : history_rows(state, until)) {
      json.begin_object().field("timestamp", unix_nanoseconds(row.time));
      if (columns != Columns::Containers) json.field("totalApplications", std::to_string(row.running_apps));
      if (columns != Columns::Apps) {
        json.field("totalContainers", std::to_string(row.running_pods));
        json.field("cumulativeContainers", std::to_string(row.cumulative_pods));
      }
      json.end_object();
    }
  });
}

}  // namespace

std::vector<HistoryPoint> history_rows(const State& state, Time until) {
  if (state.seq == 0) return {};
  until = std::max(until, state.time);
  const Duration width = state.scheduler.history_interval;
  const auto start_of = [&](Time time) { return time - time.time_since_epoch() % width; };
  const Time last = start_of(until);
  const Time first = std::max(start_of(state.first_time), last - width * (std::int64_t{kHistoryLength} - 1));
  std::vector<HistoryPoint> points;
  HistoryRow counts;
  auto next = state.history.begin();
  for (Time start = first; start <= last; start += width) {
    while (next != state.history.end() && next->start < start + width) counts = *next++;
    points.push_back(
        {std::min(start + width, until), counts.running_apps, counts.running_pods, counts.cumulative_pods});
  }
  return points;
}

std::string history_json(const State& state, Time until) { return rows_json(state, until, Columns::Both); }
std::string app_history_json(const State& state, Time until) { return rows_json(state, until, Columns::Apps); }
std::string container_history_json(const State& state, Time until) {
  return rows_json(state, until, Columns::Containers);
}

}  // namespace rota
