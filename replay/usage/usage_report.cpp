#include "replay/usage/usage_report.h"

#include <fmt/format.h>

#include "engine/objects/json_writer.h"
#include "replay/report_io/row_writer.h"
#include "replay/report_io/text.h"
#include "replay/usage/usage_tables.h"

namespace rota::audit {
namespace {

// Exact, where a double would not be. Only an overcommitted node's idle time is negative.
std::string in_seconds(Amount milliseconds) {
  if (milliseconds < 0) return '-' + in_seconds(-milliseconds);
  const Amount fraction = milliseconds % 1000;
  return fraction == 0 ? fmt::format("{}", milliseconds / 1000)
                       : fmt::format("{}.{:03}", milliseconds / 1000, fraction);
}

std::string wait_in_seconds(const GroupUsage& group, const Percentile& percentile) {
  const std::optional<Duration> wait = group.wait_percentile(percentile.percent);
  return wait ? in_seconds(wait->count()) : "";
}

void write_hours(JsonWriter& json, const Resources& milliseconds) {
  json.begin_object();
  milliseconds.for_each(
      [&](std::string_view name, Amount amount) { json.field(name, resource_hours(name, amount).value); });
  json.end_object();
}

void write_fields(JsonWriter& json, const Bill& bill, const GroupUsage& group) {
  json.field("pods", group.pods)
      .field("preemptedPods", group.preempted_pods)
      .field("stillWaiting", group.still_waiting);
  for (std::size_t share = 0; share < bill.shares; ++share) {
    write_hours(json.key(fmt::format("{}Hours", kShareNames[share].key)), group.milliseconds[share]);
    json.key(fmt::format("{}Seconds", kShareNames[share].key)).begin_object();
    group.milliseconds[share].for_each(
        [&](std::string_view name, Amount amount) { json.key(name).raw(in_seconds(amount)); });
    json.end_object();
  }
  json.key("waitSeconds").begin_object().field("count", group.waits.size());
  for (const Percentile& percentile : kPercentiles) {
    json.key(percentile.name).raw(group.waits.empty() ? "null" : wait_in_seconds(group, percentile));
  }
  json.end_object();
  if (!bill.options.prices) return;
  json.key("cost").raw(bill.cost_of(group)).key("preemptedCost").raw(bill.cost_of(group, Share::Preempted));
  json.key("placeholderCost").raw(bill.cost_of(group, Share::Placeholder));
}

std::string as_json(const Bill& bill, std::string_view log_id) {
  const UsageSheet& sheet = bill.sheet;
  std::vector<std::string> by;
  by.reserve(bill.options.by.size());
  for (const GroupKey& key : bill.options.by) by.push_back(key.name());
  std::string out;
  JsonWriter json(out);
  json.begin_object().field("logId", log_id).field("from", format_time(sheet.from)).field("to", format_time(sheet.to));
  json.field("by", fmt::to_string(fmt::join(by, ","))).key("rows").begin_array();
  for (const UsageRow& row : bill.rows) {
    write_fields(json.begin_object().field("name", row.name), bill, *row.usage);
    json.field("kind", row.kind_name()).begin_object("keys");
    for (std::size_t index = 0; index < by.size(); ++index) json.field(by[index], row.usage->keys[index]);
    json.end_object().end_object();
  }
  write_fields(json.end_array().key("total").begin_object(), bill, bill.total);
  sheet.coverage.write(json.end_object().key("coverage"));
  if (bill.options.prices) {
    write_hours(json.field("currency", bill.options.prices->currency()).key("unpricedHours"), sheet.unpriced);
  }
  json.end_object().end_line();
  return out;
}

// Scripts may read by position, so what a later release added comes after the resources, though those depend on what
// ran.
std::vector<std::string> csv_columns(const Bill& bill) {
  std::vector<std::string> columns{"name", "from", "to", "logId", "pods", "preemptedPods", "stillWaiting"};
  for (const Percentile& percentile : kPercentiles) columns.push_back(fmt::format("waitSeconds.{}", percentile.name));
  for (const std::string& resource : bill.resources) {
    for (std::size_t share = 0; share < bill.shares; ++share) {
      columns.push_back(fmt::format("{}Hours.{}", kShareNames[share].key, resource));
    }
  }
  columns.insert(columns.end(), {"coverage", "uncovered", "away", "kind"});
  for (const GroupKey& key : bill.options.by) columns.push_back(key.name());
  if (bill.options.prices) {
    columns.insert(columns.end(), {"cost", "preemptedCost", "placeholderCost", "currency", "unpricedHours"});
  }
  return columns;
}

void write_csv(const Bill& bill, std::string_view log_id, Output& output) {
  const UsageSheet& sheet = bill.sheet;
  const std::string coverage = fmt::to_string(sheet.coverage.fraction());
  const std::vector<BlindSpan> uncovered = sheet.coverage.uncovered();
  const std::vector<BlindSpan> away = sheet.coverage.away();

  const std::vector<std::string> columns = csv_columns(bill);
  RowWriter rows(RowFormat::Csv, std::vector<std::string_view>(columns.begin(), columns.end()), output);
  for (const UsageRow& row : bill.rows) {
    const GroupUsage& group = *row.usage;
    rows.text(row.name).text(format_time(sheet.from)).text(format_time(sheet.to)).text(log_id);
    rows.number(group.pods).number(group.preempted_pods).number(group.still_waiting);
    for (const Percentile& percentile : kPercentiles) rows.text(wait_in_seconds(group, percentile));
    for (const std::string& resource : bill.resources) {
      for (std::size_t share = 0; share < bill.shares; ++share) {
        rows.figure(fmt::to_string(resource_hours(resource, group.milliseconds[share].get(resource)).value));
      }
    }
    rows.figure(coverage).json_by([&](JsonWriter& json) { write_spans(json, uncovered); });
    rows.json_by([&](JsonWriter& json) { write_spans(json, away); }).text(row.kind_name());
    for (const std::string& value : group.keys) rows.text(value);
    if (bill.options.prices) {
      rows.figure(bill.cost_of(group)).figure(bill.cost_of(group, Share::Preempted));
      rows.figure(bill.cost_of(group, Share::Placeholder)).text(bill.options.prices->currency());
      rows.json_by([&](JsonWriter& json) { write_hours(json, sheet.unpriced); });
    }
    rows.end_row();
  }
  rows.flush();
}

void warn_of_unpriced(const Resources& unpriced, Output& output) {
  std::vector<std::string> resources;
  unpriced.for_each([&](std::string_view name, Amount /*amount*/) { resources.push_back(printable(name)); });
  if (resources.empty()) return;
  output.remark(
      fmt::format("warning: the costs leave out what was used without a price: {}", fmt::join(resources, ", ")));
}

}  // namespace

void write_usage(const LogReader& log, const UsageOptions& options, UsageFormat format, Output& output) {
  const UsageSheet sheet = measure_usage(log, options, output);
  sheet.coverage.warn(output);
  warn_of_unpriced(sheet.unpriced, output);
  if (sheet.has_no_pods() && options.has_filter()) output.remark("no pod in this window matches the filters");
  const Bill bill(sheet, options);
  if (format == UsageFormat::Csv) {
    write_csv(bill, log.info().id, output);
  } else {
    output.write(format == UsageFormat::Json ? as_json(bill, log.info().id) : bill_as_tables(bill, output.display()));
  }
  if (sheet.damage) std::rethrow_exception(sheet.damage);
}

}  // namespace rota::audit
