#include "replay/audit/view_tables.h"

#include <fmt/core.h>

#include "replay/audit/counts.h"
#include "replay/views/views.h"

namespace rota::audit {
namespace {

Table counts_table(const State& state) {
  Table table{.columns = {"count", "value"}};
  for (const Count& count : all_counts()) {
    const std::int64_t value = count.value(state);
    if (value != 0 || !count.is_by_state) table.rows.push_back({count.name, value});
  }
  return table;
}

// Depth first. The order of paths would put "root.a-b" between "root.a" and its children.
void add_subtree(Table& table, const Queue& queue) {
  const Usage& usage = queue.usage;
  const std::string_view origin = queue.managed ? "configured" : "dynamic";
  table.rows.push_back({queue.path(), queue.draining ? "draining" : origin, usage.apps, usage.running_apps,
                        usage.allocated, usage.pending, queue.quota().guaranteed, queue.quota().max});
  for (const auto& [path, child] : queue.children) add_subtree(table, *child);
}

Table queues_table(const State& state) {
  Table table{.columns = {"queue", "status", "apps", "running", "allocated", "pending", "guaranteed", "max"}};
  if (const Queue* root = state.find_queue(kRootQueue)) add_subtree(table, *root);
  return table;
}

// Of all its waiting pods, or of those of one shape.
std::string waits_on(const App& app, std::optional<ShapeId> shape) {
  std::string reasons;
  for (const Waiting& waiting : app.waiting) {
    const std::string_view reason = name_of(waiting.obstacle->reason);
    if ((shape && waiting.shape != *shape) || reasons.find(reason) != std::string::npos) continue;
    reasons += fmt::format("{}{}", reasons.empty() ? "" : ", ", reason);
  }
  return reasons;
}

Table apps_table(const State& state) {
  Table table{.columns = {"application", "queue", "user", "state", "outcome", "submitted", "pods", "pending",
                          "allocated", "waitsOn"}};
  for (const auto& [id, app] : state.apps) {
    table.rows.push_back({app.spec->id, app.queue_path, app.spec->user, app.state, app.outcome, app.spec->submitted,
                          app.real.holding(), app.real.pending(), app.allocated, waits_on(app, std::nullopt)});
  }
  return table;
}

Table pods_table(const State& state, Time now) {
  Table table{.columns = {"pod", "application", "state", "node", "request", "age", "waitsOn"}};
  for (const Pod* pod : state.pods_in_log_order()) {
    if (pod->is_foreign() || !is_live(pod->state)) continue;
    table.rows.push_back({qualified_name(pod->spec), pod->app->spec->id, pod->state,
                          pod->node != nullptr ? Cell(pod->node->name()) : Cell(), pod->request(), now - pod->taken_in,
                          pod->state == PodState::Pending ? waits_on(*pod->app, pod->shape_id) : ""});
  }
  return table;
}

Table nodes_table(const State& state) {
  Table table{.columns = {"node", "status", "pods", "allocatable", "allocated", "foreign"}};
  for (const auto& [name, node] : state.nodes_by_name) {
    table.rows.push_back({name, node->spec.cordoned ? "cordoned" : "schedulable", node->pods.size(),
                          node->spec.allocatable, node->allocated, node->occupied});
  }
  return table;
}

Table history_table(const State& state, Time until) {
  Table table{.columns = {"time", "runningApplications", "runningContainers", "cumulativeContainers"}};
  for (const HistoryPoint& point : history_rows(state, until)) {
    table.rows.push_back({point.time, point.running_apps, point.running_pods, point.cumulative_pods});
  }
  return table;
}

std::string render(const State& state, const ViewOptions& options, std::string_view log_id, Time until) {
  const bool json = options.rendering == Rendering::Json;
  switch (options.view) {
    case View::Counts:
      return json ? counts_json(state, log_id) : render_table(counts_table(state));
    case View::Queues:
      return json ? queues_json(state) : render_table(queues_table(state));
    case View::Apps:
      return json ? apps_json(state) : render_table(apps_table(state));
    case View::Pods:
      return json ? pods_json(state) : render_table(pods_table(state, until));
    case View::Nodes:
      return json ? nodes_json(state) : render_table(nodes_table(state));
    case View::History:
      return json ? history_json(state, until) : render_table(history_table(state, until));
  }
  return {};
}

}  // namespace

void write_view(const LogReader& log, const std::optional<Point>& at, const ViewOptions& options, Output& output) {
  const State state = log.state_at(at, options.from_start);
  const Time* const asked = at ? std::get_if<Time>(&*at) : nullptr;
  const std::string view = render(state, options, log.info().id, asked != nullptr ? *asked : state.time);
  if (options.rendering == Rendering::Json) {
    output.write(view + '\n');
  } else if (state.seq == 0) {
    output.write("Before the first event\n\n" + view);
  } else {
    output.write(fmt::format("At sequence number {}, {}\n\n{}", state.seq, format_time(state.time), view));
  }
}

}  // namespace rota::audit
