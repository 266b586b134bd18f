#include "replay/audit/counts.h"

#include <fmt/core.h>

#include <array>

#include "replay/report_io/errors.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kHistoryFields{
    {{"totalApplications", "applications.running"},
     {"totalContainers", "containers.running"},
     {"cumulativeContainers", "containers.cumulative"}}};

bool is_real(const Pod& pod) { return !pod.is_foreign() && !pod.spec.placeholder; }

Count count_in(AppState wanted) {
  Count count{.name = fmt::format("applications.byState.{}", name_of(wanted)),
              .meaning = fmt::format("applications that are {}", name_of(wanted)),
              .value = [wanted](const State& state) { return state.apps_by_state[index_of(wanted)]; },
              .is_by_state = true};
  if (wanted != AppState::Expired) count.has_app = [wanted](const AppBrief& app) { return app.state == wanted; };
  return count;
}

std::vector<Count> make_counts() {
  std::vector<Count> counts{
      {.name = "applications.running",
       .meaning = "applications that are Starting or Running",
       .value = [](const State& state) { return state.running_apps(); },
       .has_app = [](const AppBrief& app) { return counts_as_running(app.state); }},
      {.name = "containers.running",
       .meaning = "pods that hold a node, without placeholders",
       .value = [](const State& state) { return state.real_pods.holding(); },
       .has_pod = [](const Pod& pod) { return is_real(pod) && is_holding(pod.state); }},
      {.name = "containers.cumulative",
       .meaning = "pods that were ever allocated, without placeholders",
       .value = [](const State& state) { return state.totals.pods_allocated; }},
      {.name = "containers.pending",
       .meaning = "pods that wait for a node, without placeholders",
       .value = [](const State& state) { return state.real_pods.pending(); },
       .has_pod = [](const Pod& pod) { return is_real(pod) && pod.state == PodState::Pending; }},
      {.name = "containers.placeholders",
       .meaning = "placeholders that hold a node",
       .value = [](const State& state) { return state.placeholders.holding(); },
       .has_pod = [](const Pod& pod) { return !pod.is_foreign() && pod.spec.placeholder && is_holding(pod.state); }}};
  for (std::size_t index = 0; index < kNames<AppState>.size(); ++index) {
    counts.push_back(count_in(static_cast<AppState>(index)));
  }
  return counts;
}

// The first count whose name is `name`, or ends in it after a dot.
const Count* find_count(std::string_view name, std::string (*fold_case)(std::string_view)) {
  for (const Count& count : all_counts()) {
    if (fold_case('.' + count.name).ends_with('.' + fold_case(name))) return &count;
  }
  return nullptr;
}

}  // namespace

const std::vector<Count>& all_counts() {
  static const std::vector<Count> kCounts = make_counts();
  return kCounts;
}

const Count& count_named(std::string_view name) {
  for (const auto& [field, path] : kHistoryFields) {
    if (name == field) name = path;
  }
  // "Running" and "running" are two counts.
  if (const Count* count = find_count(name, [](std::string_view text) { return std::string(text); })) return *count;
  if (const Count* count = find_count(name, lower_case)) return *count;
  std::string known;
  for (const Count& count : all_counts()) {
    if (!count.is_by_state) known += count.name + ", ";
  }
  NearMatches matches(name);
  for (const Count& count : all_counts()) {
    matches.offer(count.name);
    matches.offer(count.name.substr(count.name.rfind('.') + 1));
  }
  throw NotInLog(fmt::format("there is no count '{}'{}. The counts are {}and applications.byState.STATE",
                             printable(name), matches.clause(), known));
}

}  // namespace rota::audit
