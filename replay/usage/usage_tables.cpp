#include "replay/usage/usage_tables.h"

#include <algorithm>

namespace rota::audit {
namespace {

// A table with a column for each key, and the rows up to those of the `last` kind. `fill` adds a row's other cells, or
// none to leave it out.
template <typename Fill>
Table table_of(const Bill& bill, std::string title, const std::vector<std::string>& columns, UsageRow::Kind last,
               const Fill& fill) {
  const std::vector<GroupKey>& by = bill.options.by;
  Table table{.title = std::move(title), .plain_headings = true};
  for (const GroupKey& key : by) table.columns.push_back(key.name());
  table.columns.insert(table.columns.end(), columns.begin(), columns.end());
  const auto add = [&](const std::vector<std::string>& keys, const GroupUsage& usage) {
    std::vector<Cell> cells(keys.begin(), keys.end());
    fill(usage, cells);
    if (cells.size() > keys.size()) table.rows.push_back(std::move(cells));
  };
  for (const UsageRow& row : bill.rows) {
    if (row.kind > last) break;
    std::vector<std::string> keys = row.usage->keys;
    const bool is_parent = row.kind == UsageRow::Kind::Parent;
    const auto marked = is_parent ? std::ranges::find(by, GroupKey()) : std::ranges::find_if(by, &GroupKey::is_of_pod);
    std::string& cell = keys[marked == by.end() ? 0 : marked - by.begin()];
    if (!row.mark().empty()) cell.append(cell.empty() ? "" : " ").append(row.mark());
    add(keys, *row.usage);
  }
  std::vector<std::string> keys(by.size(), " ");
  keys.front() = "(total)";
  if (bill.rows.size() > 1) add(keys, bill.total);
  return table;
}

std::string hours_heading(const std::string& resource) {
  return resource + (is_billed_in_gibibytes(resource) ? " GiB-hours" : " hours");
}

Table hours_table(const Bill& bill, std::size_t share) {
  std::vector<std::string> columns;
  std::ranges::transform(bill.resources, std::back_inserter(columns), hours_heading);
  return table_of(bill, std::string(kShareNames[share].title), columns, UsageRow::Kind::Idle,
                  [&](const GroupUsage& usage, auto& cells) {
                    if (usage.milliseconds[share].empty()) return;
                    for (const std::string& resource : bill.resources) {
                      cells.emplace_back(resource_hours(resource, usage.milliseconds[share].get(resource)));
                    }
                  });
}

Table waits_table(const Bill& bill) {
  std::vector<std::string> columns{"pods", "preempted", "still waiting"};
  for (const Percentile& percentile : kPercentiles) columns.emplace_back(percentile.name);
  return table_of(bill, "Pods, and their waits for a node", columns, UsageRow::Kind::Others,
                  [&](const GroupUsage& usage, auto& cells) {
                    cells.insert(cells.end(), {usage.pods, usage.preempted_pods, usage.still_waiting});
                    for (const Percentile& percentile : kPercentiles)
                      cells.emplace_back(usage.wait_percentile(percentile.percent));
                  });
}

Table cost_table(const Bill& bill) {
  const std::string& currency = bill.options.prices->currency();
  return table_of(
      bill, currency.empty() ? "Cost" : "Cost, in " + currency, {"cost", "of which preempted", "of which placeholders"},
      UsageRow::Kind::Idle, [&](const GroupUsage& usage, auto& cells) {
        cells.insert(cells.end(), {Figure{0, bill.cost_of(usage)}, Figure{0, bill.cost_of(usage, Share::Preempted)},
                                   Figure{0, bill.cost_of(usage, Share::Placeholder)}});
      });
}

Table unpriced_table(const Resources& unpriced) {
  Table table{
      .title = "Used without a price, and so in no cost", .columns = {"resource", "hours"}, .plain_headings = true};
  unpriced.for_each([&](std::string_view resource, Amount amount) {
    table.rows.push_back({resource, resource_hours(resource, amount)});
  });
  return table;
}

}  // namespace

std::string bill_as_tables(const Bill& bill, const Display& display) {
  Document document;
  document.add("from", bill.sheet.from);
  document.add("to", bill.sheet.to);
  bill.sheet.coverage.add_to(document);
  if (bill.options.prices) {
    document.add(cost_table(bill));
    document.add(unpriced_table(bill.sheet.unpriced));
  }
  for (std::size_t share = 0; share < bill.shares; ++share) document.add(hours_table(bill, share));
  document.add(waits_table(bill));
  const bool says_nothing_ran = bill.sheet.has_no_pods() && !bill.options.has_filter();
  return document.render(Rendering::Table, display) +
         (says_nothing_ran ? "\nNo pod ran or waited in this window.\n" : "");
}

}  // namespace rota::audit
