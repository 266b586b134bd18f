#include "replay/reports/view_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "replay/audit/counts.h"
#include "replay/listings/group_tables.h"
#include "replay/report_io/row_writer.h"
#include "replay/reports/report_parts.h"
#include "replay/views/gpus.h"
#include "replay/views/holders.h"
#include "replay/views/views.h"

namespace rota::audit {
namespace {

Table counts_table(const Viewpoint& at) {
  Table table{.columns = {"count", "value"}};
  for (const Count& count : all_counts()) {
    const std::int64_t value = count.value(at.state);
    if (value != 0 || !count.is_by_state) table.rows.push_back({count.name, value});
  }
  return table;
}

Table holders_table(const Viewpoint& at) {
  Table table{.columns = {"queue", "application", "pod", "since", "promise", "due", "guards"}, .sentences = {"guards"}};
  for (const Queue* leaf : leaves_with_holders(at.state)) {
    if (!at.scope().sees(*leaf)) continue;
    const Holder& holder = *leaf->holder;
    const bool is_seen = sees_holder(at.state, at.scope(), *leaf);
    table.rows.push_back({leaf->path(), is_seen ? at.state.apps.at(holder.app).spec->id : "",
                          is_seen ? qualified_name(at.state.pods.at(holder.pod).spec) : "", holder.since,
                          holder.promise, holder.due, describe_guard(leaf->path(), holder)});
  }
  return table;
}

Table history_table(const Viewpoint& at) {
  Table table{.columns = {"time", "runningApplications", "runningContainers", "cumulativeContainers"}};
  for (const HistoryPoint& point : history_rows(at.state, at.until)) {
    table.rows.push_back({point.time, point.running_apps, point.running_pods, point.cumulative_pods});
  }
  return table;
}

// A row for each resource, and below it one for each of its models.
Table gpus_table(const Viewpoint& at) {
  Table table{.columns = {"resource", "model", "total", "free", "stranded", "strandedNodes", "smallestRequest",
                          "recommendation"},
              .sentences = {"recommendation"},
              .only_if_used = {"model", "recommendation"}};
  const auto whole = [](Amount amount) { return Cell(static_cast<std::int64_t>(amount)); };
  for (const GpuFigures& gpus : GpuView(at.state).figures()) {
    table.rows.push_back({gpus.resource, Cell(), whole(gpus.total), whole(gpus.free),
                          whole(gpus.stranded).in(gpus.stranded > 0 ? Tone::Warning : Tone::Plain), gpus.stranded_nodes,
                          gpus.smallest_request > 0 ? whole(gpus.smallest_request) : Cell(), gpus.recommendation});
    for (const GpuFigures::Model& model : gpus.models) {
      table.rows.push_back({gpus.resource, model.name, whole(model.total), whole(model.free), {}, {}, {}, {}});
    }
  }
  return table;
}

template <Listing (*Describe)()>
Table listed(const Viewpoint& at) {
  const Listing listing = Describe();
  Table table = listing.columns;
  table.only_in_json = listing.wide_in_replay;
  listing.add_rows(table, at);
  return table;
}

Table groups_table(const Viewpoint& at) { return all_groups_table(at.state, at.scope()); }

std::string rows_json(const Table& table) {
  std::string text;
  JsonWriter json(text);
  table.write(json);
  return text;
}

struct View {
  std::string_view name;
  std::string (*json)(const Viewpoint&);
  Table (*table)(const Viewpoint&);
};

constexpr std::array kViews{
    View{"counts", [](const Viewpoint& at) { return counts_json(at.state, at.log.info().id); }, counts_table},
    View{"queues", [](const Viewpoint& at) { return queues_json(at.state, {at.scope()}); }, listed<queue_listing>},
    View{"apps", [](const Viewpoint& at) { return apps_json(at.state, Viewer{at.scope()}); }, listed<app_listing>},
    View{"pods", [](const Viewpoint& at) { return pods_json(at.state, {at.scope()}); }, listed<pod_listing>},
    View{"nodes", [](const Viewpoint& at) { return nodes_json(at.state, {at.scope()}); }, listed<node_listing>},
    View{"history", [](const Viewpoint& at) { return history_json(at.state, at.until); }, history_table},
    View{"holders", [](const Viewpoint& at) { return holders_json(at.state, {at.scope()}); }, holders_table},
    View{"groups", [](const Viewpoint& at) { return rows_json(groups_table(at)); }, groups_table},
    View{"fragmentation", [](const Viewpoint& at) { return fragmentation_json(at.state); },
         [](const Viewpoint& at) { return fragmentation_table(at.state); }},
    View{"gpus", [](const Viewpoint& at) { return gpus_json(at.state); }, gpus_table},
};

void drop_column(Table& table, std::string_view key) {
  const auto index = static_cast<std::ptrdiff_t>(table.index_of(key));
  if (index == std::ssize(table.columns)) return;
  table.columns.erase(table.columns.begin() + index);
  for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + index);
}

void write_csv(const Table& table, Output& output) {
  const std::vector<std::string_view> columns(table.columns.begin(), table.columns.end());
  RowWriter writer(RowFormat::Csv, columns, output);
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : row) cell.write(writer);
    writer.end_row();
  }
  writer.flush();
}

}  // namespace

std::vector<std::string> view_names() {
  std::vector<std::string> all;
  all.reserve(kViews.size());
  for (const View& view : kViews) all.emplace_back(view.name);
  return all;
}

ReportParameter view_form_parameter() { return choice_parameter("output", "FORM", {"table", "wide", "json", "csv"}); }

std::string content_type_of(ViewForm form) {
  return std::string(names(kPlainText, kPlainText, kJson, kCsv).at(index_of(form)));
}

void write_view(const LogReader& log, const std::optional<Point>& at, const ViewOptions& options, Output& output) {
  const State state = log.state_at(at, options.from_start);
  const View& view = kViews.at(options.view);
  // Unlike applications, pods that have ended are in no view.
  const Selection all{.has_finished = view.name == "apps", .has_stand_ins = true};
  const Viewpoint viewpoint{log, state, output, end_of_view(log, at, state, options.now), all};
  if (options.form == ViewForm::Json) return output.write(view.json(viewpoint) + '\n');
  if (options.form != ViewForm::Csv) {
    const std::string moment =
        fmt::format("At sequence number {}, {}", state.seq, output.display().zone.format(state.time));
    output.write(wrap_words(state.seq == 0 ? "Before the first event" : moment, output.display().width, "") + "\n\n");
  }
  write_table(view.table(viewpoint), options.form, output);
}

Time end_of_view(const LogReader& log, const std::optional<Point>& at, const State& state, Time now) {
  if (const Time* asked = at ? std::get_if<Time>(&*at) : nullptr) return *asked;
  return !at && log.has_writer() ? std::max(state.time, now) : state.time;
}

void write_table(Table table, ViewForm form, Output& output) {
  if (form == ViewForm::Table) return output.write(render_table(table, output.display()));
  if (form == ViewForm::Wide) {
    Display endless = output.display();
    endless.width = 0;
    table.only_in_json.clear();
    return output.write(render_table(table, endless));
  }
  drop_column(table, kAgeColumn);
  if (form == ViewForm::Csv) return write_csv(table, output);
  output.write(rows_json(table) + '\n');
}

}  // namespace rota::audit
