#include "replay/audit/view_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/projector/all_apps.h"
#include "replay/audit/counts.h"
#include "replay/views/demand.h"
#include "replay/views/holders.h"
#include "replay/views/views.h"
#include "replay/views/waiting_since.h"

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
void add_subtree(Table& table, const State& state, const Queue& queue) {
  const Usage& usage = queue.usage;
  const std::string_view origin = queue.managed ? "configured" : "dynamic";
  table.rows.push_back({queue.path(), queue.draining ? "draining" : origin, usage.apps, usage.running_apps,
                        usage.allocated, demand_of(state, queue), queue.quota().guaranteed, queue.quota().max});
  for (const auto& [path, child] : queue.children) add_subtree(table, state, *child);
}

Table queues_table(const State& state) {
  Table table{.columns = {"queue", "status", "apps", "running", "allocated", "pending", "guaranteed", "max"}};
  if (const Queue* root = state.find_queue(kRootQueue)) add_subtree(table, state, *root);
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
  AppList(state).for_each([&table](const App& app) {
    table.rows.push_back({app.spec->id, app.queue_path, app.spec->user, app.state, app.outcome, app.spec->submitted,
                          app.real.holding(), app.real.pending(), app.allocated, waits_on(app, std::nullopt)});
  });
  return table;
}

Table pods_table(const State& state, Time now) {
  Table table{.columns = {"pod", "application", "state", "node", "request", "age", "limitSeconds", "predictedSeconds",
                          "waitsOn"}};
  for (const Pod* pod : state.pods_in_log_order()) {
    if (pod->is_foreign() || !is_live(pod->state)) continue;
    table.rows.push_back({qualified_name(pod->spec), pod->app->spec->id, pod->state,
                          pod->node != nullptr ? Cell(pod->node->name()) : Cell(), pod->request(),
                          now - waiting_since(pod->spec, pod->taken_in, /*returned=*/false),
                          if_any(pod->run_time().limit), if_any(pod->run_time().prediction),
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

Table holders_table(const State& state) {
  Table table{.columns = {"queue", "application", "pod", "since", "promise", "due", "guards"}};
  for (const Queue* leaf : leaves_with_holders(state)) {
    const Holder& holder = *leaf->holder;
    table.rows.push_back({leaf->path(), state.apps.at(holder.app).spec->id,
                          qualified_name(state.pods.at(holder.pod).spec), holder.since, holder.promise, holder.due,
                          describe_guard(leaf->path(), holder)});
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

// What a view may depend on.
struct Viewpoint {
  const State& state;
  std::string_view log_id;
  Time until;
};

struct View {
  std::string_view name;
  std::string (*json)(const Viewpoint&);
  Table (*table)(const Viewpoint&);
};

template <auto Show>
auto of_state(const Viewpoint& at) {
  return Show(at.state);
}

template <auto Show>
auto of_state_until(const Viewpoint& at) {
  return Show(at.state, at.until);
}

constexpr std::array kViews{
    View{"counts", [](const Viewpoint& at) { return counts_json(at.state, at.log_id); }, of_state<counts_table>},
    View{"queues", [](const Viewpoint& at) { return queues_json(at.state); }, of_state<queues_table>},
    View{"apps", [](const Viewpoint& at) { return apps_json(at.state); }, of_state<apps_table>},
    View{"pods", [](const Viewpoint& at) { return pods_json(at.state); }, of_state_until<pods_table>},
    View{"nodes", [](const Viewpoint& at) { return nodes_json(at.state); }, of_state<nodes_table>},
    View{"history", of_state_until<history_json>, of_state_until<history_table>},
    View{"holders", [](const Viewpoint& at) { return holders_json(at.state); }, of_state<holders_table>},
};

}  // namespace

std::vector<std::string> view_names() {
  std::vector<std::string> all;
  all.reserve(kViews.size());
  for (const View& view : kViews) all.emplace_back(view.name);
  return all;
}

void write_view(const LogReader& log, const std::optional<Point>& at, const ViewOptions& options, Output& output) {
  const State state = log.state_at(at, options.from_start);
  const Time* const asked = at ? std::get_if<Time>(&*at) : nullptr;
  const std::string log_id = log.info().id;
  const Time reached = !at && log.has_writer() ? std::max(state.time, options.now) : state.time;
  const Viewpoint viewpoint{state, log_id, asked != nullptr ? *asked : reached};
  const View& view = kViews.at(options.view);
  if (options.rendering == Rendering::Json) return output.write(view.json(viewpoint) + '\n');
  const std::string table = render_table(view.table(viewpoint));
  if (state.seq == 0) {
    output.write("Before the first event\n\n" + table);
  } else {
    output.write(fmt::format("At sequence number {}, {}\n\n{}", state.seq, format_time(state.time), table));
  }
}

}  // namespace rota::audit
