#include <algorithm>

#include "replay/activity/series.h"
#include "replay/audit/coverage.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/window_request.h"
#include "replay/views/models.h"

namespace rota::audit {
namespace {

using chronicle::Measure;

constexpr auto kMeasureKeys = names("allocated", "pending", "guaranteed", "max", "runningApplications", "runningPods");

void write_column(JsonWriter& json, const Series& series, const chronicle::Column& column) {
  json.key(kMeasureKeys.at(index_of(column.measure))).begin_array();
  for (const std::optional<Amount>& value : series.columns.at(column)) value ? json.value(*value) : json.null();
  json.end_array();
}

void write_series(JsonWriter& json, const Series& series, const Window& window, const Steps& steps) {
  json.field("from", format_time(window.from)).field("to", format_time(window.to));
  const std::chrono::duration<double> length = window.to - window.from;
  json.field("stepSeconds", length.count() / static_cast<double>(steps.size())).key("times").begin_array();
  for (std::size_t step = 0; step < steps.size(); ++step) json.value(format_time(steps.start(step)));
  json.end_array();
  write_column(json, series, {Measure::RunningApps});
  write_column(json, series, {Measure::RunningPods});
  json.begin_object("resources");
  for (const auto& [column, values] : series.columns) {
    if (column.measure != Measure::Allocated) continue;
    json.begin_object(column.resource);
    for (const Measure measure : kResourceMeasures) write_column(json, series, {measure, column.resource});
    json.end_object();
  }
  write_spans(json.end_object().key("outages"), series.outages);
}

std::vector<Cell> series_row(const Series& series, const Steps& steps, std::size_t step, bool is_root) {
  const auto count = [&](Measure measure) {
    const std::optional<Amount>& value = series.columns.at({measure})[step];
    return value ? Cell(static_cast<std::int64_t>(*value)) : Cell();
  };
  std::array<Resources, kResourceMeasures.size()> amounts;
  for (const auto& [column, values] : series.columns) {
    const bool is_shown = values[step] && (*values[step] != 0 || column.measure == Measure::Max);
    if (is_shown && !column.resource.empty()) amounts.at(index_of(column.measure)).set(column.resource, *values[step]);
  }
  const auto& [allocated, pending, guaranteed, max] = amounts;
  // The maximum of root is the capacity, which has every model.
  Resources limited_models;
  for (const Resources& limit : {guaranteed, is_root ? Resources() : max}) {
    for (const ModelAmount& each : models_in(limit)) limited_models.set(each.name, 1);
  }
  return {steps.start(step),
          count(Measure::RunningApps),
          count(Measure::RunningPods),
          Against{allocated, limited_models},
          pending,
          WithPods{guaranteed},
          Against{max, limited_models + Resources{{kPods, 1}}}};
}

Document series_document(const Series& series, const Steps& steps, bool is_root) {
  Table table{.key = "series",
              .title = "Peaks",
              .columns = {"time", "applications", "pods", "allocated", "pending", "guaranteed", "max"},
              .spare = {"guaranteed", "max"}};
  for (std::size_t step = 0; step < steps.size(); ++step)
    table.rows.push_back(series_row(series, steps, step, is_root));
  Table outages{"outages", "Outages", {"from", "to", "cause"}};
  for (const BlindSpan& span : series.outages) outages.rows.push_back({span.from, span.to, span.cause});
  Document document;
  document.add(std::move(table));
  document.add(std::move(outages));
  return document;
}

Report prepare_series(Parameters& given) {
  const Rendering rendering = rendering_in(given);
  const auto write = [rendering, queue = queue_in(given).value_or(std::string(kRootQueue)), span = WindowRequest(given),
                      count = count_in(given, "steps", 1, Steps::kMost).value()](
                         const LogReader& log, const std::optional<Point>& at, Output& output) {
    const Window window = span.in(log, at);
    const Steps steps(window, count);
    const Series series = series_of(log, queue, window, steps, output);
    if (rendering == Rendering::Table) {
      return output.write(series_document(series, steps, queue == kRootQueue).render(rendering, output.display()));
    }
    const std::string text = json_object([&](JsonWriter& json) {
      json.field("logId", log.info().id).field("seq", window.last).field("queue", queue);
      write_series(json, series, window, steps);
    });
    output.write(text + '\n');
  };
  return report_at(rendering, given.point("at"), write);
}

}  // namespace

ReportType series_report() {
  return {.name = "series",
          .is_open_to_members = true,
          .may_lack_history = true,  // It says where it starts.
          .summary = "Show a queue's usage and demand against its guarantee and maximum, over time",
          .usage = "[--queue PATH] [--from TIME] [--to TIME] [--steps N]",
          .details =
              "Each step has the peak of what ran, was allocated and was pending, and the limits at its end.\n"
              "A waiting gang counts once. The maximum of root is the cluster's capacity.\n\n"
              "  rota series --data DIR --queue root.etl --from 24h --steps 24",
          .parameters = {{"queue", "PATH", "This queue with those below it; by default the whole cluster"},
                         WindowRequest::from_parameter(),
                         WindowRequest::to_parameter(),
                         {"steps", "N", "Into how many parts the span is cut", "100"},
                         at_parameter(),
                         rendering_parameter()},
          .prepare = prepare_series};
}

}  // namespace rota::audit
