#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "replay/audit/coverage.h"
#include "tools/simulator/what_if/budget_watch.h"
#include "tools/simulator/what_if/recording.h"

namespace rota::what_if {

struct WaitColumn {
  std::size_t percent = 0;
  std::string_view key;
};
inline constexpr std::array<WaitColumn, 4> kWaitColumns{
    {{50, "waitP50Seconds"}, {90, "waitP90Seconds"}, {99, "waitP99Seconds"}, {100, "waitMaxSeconds"}}};

struct QueueSummary {
  std::int64_t pods = 0;
  std::int64_t still_waiting = 0;
  std::int64_t preempted = 0;
  std::array<std::optional<Duration>, kWaitColumns.size()> waits;
  Resources held;  // In resource-milliseconds.
};

// How the recorded run, or one that was played, went. Its size does not depend on the number of pods.
struct RunSummary {
  std::string name;
  Duration busy{};    // From the start until the last pod left a node.
  Resources offered;  // The nodes' resource-milliseconds in that time.
  std::int64_t rejected_pods = 0;
  ByName<QueueSummary> queues;
  QueueSummary total;
  BudgetOutcomes budgets;
  audit::Coverage coverage;  // Of the window as it was asked for.
};

// `log` is the recorded one or that of a play, and its run goes on until `end`.
RunSummary summarise_run(std::string name, const LogReader& log, const Recording& recording, Time end, Output& output);

}  // namespace rota::what_if
