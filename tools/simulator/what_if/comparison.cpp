#include "tools/simulator/what_if/comparison.h"

#include <fmt/core.h>

#include <set>

namespace rota::what_if {
namespace {

using audit::Cell;

// Those that a node offered or a pod held in any run. As in `usage`, places for pods are left out.
std::vector<std::string> resources_in(std::span<const RunSummary> runs) {
  Resources all;
  for (const RunSummary& run : runs) all += run.offered + run.total.held;
  std::vector<std::string> names{std::string(kVcore), std::string(kMemory)};
  for (const auto& [name, amount] : all.extended()) names.push_back(name);
  return names;
}

Cell share_of(Amount held, Amount offered) {
  if (offered == 0) return {};
  const double share = static_cast<double>(held) / static_cast<double>(offered);
  return audit::Figure{share, fmt::format("{:.1f}%", 100 * share)};
}

std::vector<Cell> row_of(std::string_view queue, const RunSummary& run, const QueueSummary& summary,
                         const std::vector<std::string>& resources) {
  std::vector<Cell> row{queue, run.name, summary.pods, summary.still_waiting};
  row.insert(row.end(), summary.waits.begin(), summary.waits.end());
  for (const std::string& name : resources) row.push_back(share_of(summary.held.get(name), run.offered.get(name)));
  row.emplace_back(summary.preempted);
  return row;
}

audit::Table table_of_queues(std::span<const RunSummary> runs) {
  const std::vector<std::string> resources = resources_in(runs);
  audit::Table table{"queues", "Waits, use of the cluster and preemptions", {"queue", "run", "pods", "stillWaiting"}};
  for (const WaitColumn& column : kWaitColumns) table.columns.emplace_back(column.key);
  for (const std::string& name : resources) {
    table.columns.push_back(name + "Use");
    if (name != kVcore && name != kMemory) table.headings[table.columns.back()] = name + " USE";
  }
  table.columns.emplace_back("preempted");

  std::set<std::string_view> queues;
  for (const RunSummary& run : runs) {
    for (const auto& [queue, summary] : run.queues) queues.insert(queue);
  }
  for (const std::string_view queue : queues) {
    for (const RunSummary& run : runs) {
      const auto found = run.queues.find(queue);
      table.rows.push_back(row_of(queue, run, found != run.queues.end() ? found->second : QueueSummary(), resources));
    }
  }
  for (const RunSummary& run : runs) table.rows.push_back(row_of("(total)", run, run.total, resources));
  return table;
}

audit::Table table_of_budgets(std::span<const RunSummary> runs) {
  audit::Table table{.key = "budgets",
                     .title = "Budgets",
                     .columns = {"queue", "user", "resource", "run", "budgetHours", "warnings", "timesSpent",
                                 "firstSpent", "spentForSeconds"},
                     .only_if_used = {"user"}};
  std::set<BudgetOutcomes::key_type> budgets;
  for (const RunSummary& run : runs) {
    for (const auto& [budget, outcome] : run.budgets) budgets.insert(budget);
  }
  for (const BudgetOutcomes::key_type& budget : budgets) {
    for (const RunSummary& run : runs) {
      const auto found = run.budgets.find(budget);
      if (found == run.budgets.end()) continue;
      const auto& [queue, user, resource] = budget;
      const auto& [hours, warnings, times_spent, first_spent, spent_for] = found->second;
      table.rows.push_back({queue, user, resource, run.name, audit::Figure{hours, fmt::format("{:.15g}", hours)},
                            warnings, times_spent, first_spent, spent_for});
    }
  }
  return table;
}

audit::Table table_of_runs(std::span<const RunSummary> runs) {
  audit::Table table{"runs", "Runs", {"run", "busySeconds", "rejectedPods"}};
  for (const RunSummary& run : runs) table.rows.push_back({run.name, run.busy, run.rejected_pods});
  return table;
}

}  // namespace

std::string render_comparison(const Recording& recording, std::span<const RunSummary> runs, audit::Rendering rendering,
                              const Display& display) {
  const RunSummary& recorded = runs.front();
  const bool is_pair = runs.size() == 2;
  audit::Document document;
  document.add("from", recording.start);
  document.add("to", recording.end);
  if (is_pair) {
    document.add("recordedBusySeconds", recorded.busy);
    document.add("whatIfBusySeconds", runs.back().busy);
    document.add("recordedRejectedPods", recorded.rejected_pods);
    document.add("whatIfRejectedPods", runs.back().rejected_pods);
  }
  if (rendering == audit::Rendering::Table) recorded.coverage.add_to(document);
  document.add_json("coverage", [&](JsonWriter& json) { recorded.coverage.write(json); });
  // A script finds the runs in one place, however many there are.
  if (!is_pair || rendering == audit::Rendering::Json) document.add(table_of_runs(runs));
  document.add(table_of_queues(runs));
  document.add(table_of_budgets(runs));
  return document.render(rendering, display);
}

}  // namespace rota::what_if
