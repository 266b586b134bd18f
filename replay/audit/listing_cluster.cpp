// The listings of queues and of nodes.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "replay/audit/listing.h"
#include "replay/chronicle/name_pattern.h"
#include "replay/views/demand.h"
#include "replay/views/directives.h"
#include "replay/views/gpus.h"
#include "replay/views/models.h"
#include "replay/views/pod_groups.h"

namespace rota::audit {
namespace {

// "users ana, bo: 4 vcore, 2 applications". A member is told only of their own, and of those for everybody.
std::string limits_in(const Queue& queue, const Scope& scope) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view kind, std::vector<std::string> names, const Limit& limit) {
    if (!scope.covers(queue.path())) {
      std::erase_if(names,
                    [&](const std::string& name) { return name != "*" && (kind != "user" || name != scope.member()); });
    }
    if (names.empty()) return;
    std::vector<std::string> amounts;
    if (!limit.max_resources.empty()) amounts.push_back(Cell(WithPods{limit.max_resources}).text());
    if (limit.max_applications > 0) amounts.push_back(fmt::format("{} applications", limit.max_applications));
    parts.push_back(fmt::format("{} {}: {}", kind, fmt::join(names, ", "), fmt::join(amounts, ", ")));
  };
  for (const Limit& limit : queue.config->limits) {
    add("user", limit.users, limit);
    add("group", limit.groups, limit);
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string_view origin_of(const Queue& queue) { return queue.managed ? "configured" : "dynamic"; }

// Empty while it is active.
std::string_view hindrance_of(const Queue& queue) {
  if (nearest_paused(&queue) != nullptr) return "paused";
  return queue.draining ? "draining" : "";
}

std::vector<Cell> queue_row(const Viewpoint& at, const Queue& queue) {
  const QueueQuota& quota = queue.quota();
  Resources limits = quota.max;
  quota.guaranteed.for_each([&](std::string_view name, Amount amount) { limits.set(name, amount); });
  const Queue* const paused = nearest_paused(&queue);
  const std::string_view hindrance = hindrance_of(queue);
  return {queue.path(),
          hindrance.empty() ? Cell(origin_of(queue)) : Cell(hindrance).in(Tone::Warning),
          queue.usage.apps,
          queue.usage.running_apps,
          Against{queue.usage.allocated, limits},
          Against{demand_of(at.state, queue), limits},
          WithPods{quota.guaranteed},
          WithPods{quota.max},
          quota.max_applications > 0 ? Cell(quota.max_applications) : Cell(),
          limits_in(queue, at.scope()),
          paused != nullptr ? describe_pause(at.scope(), *paused, &queue) : ""};
}

bool has_wanted_work(const Viewpoint& at, const Queue& queue) {
  const auto is_wanted = [&](const App* app) {
    return at.scope().sees(*app) && at.selection.takes(app->queue_path, app->spec->user, app->spec->name_space);
  };
  return std::ranges::any_of(queue.apps | std::views::values, is_wanted) ||
         std::ranges::any_of(queue.children | std::views::values,
                             [&](const Queue* child) { return has_wanted_work(at, *child); });
}

bool is_wanted_queue(const Viewpoint& at, const Queue& queue) {
  const Selection& wanted = at.selection;
  const bool has_state = wanted.takes_state(origin_of(queue)) ||
                         wanted.takes_state(hindrance_of(queue).empty() ? "active" : hindrance_of(queue)) ||
                         (queue.draining && wanted.takes_state("draining"));
  return has_state && wanted.takes_queue(queue.path()) &&
         (!(wanted.user || wanted.name_space) || has_wanted_work(at, queue));
}

// Depth first. The order of paths would put "root.a-b" between "root.a" and its children.
void visit_seen(const Scope& scope, const Queue& queue, const std::function<void(const Queue&)>& visit) {
  if (scope.sees(queue)) visit(queue);
  for (const Queue* child : queue.children | std::views::values) visit_seen(scope, *child, visit);
}

// Those whose path is the name, or ends with it: "etl" is "root.batch.etl" too.
std::vector<std::string_view> queues_named(const Viewpoint& at) {
  const std::string end = '.' + lower_case(trimmed(at.selection.name));
  std::vector<std::string_view> paths;
  for (const Queue& queue : at.state.queues | std::views::values) {
    if (at.scope().sees(queue) && ('.' + queue.path()).ends_with(end)) paths.emplace_back(queue.path());
  }
  if (!paths.empty()) return paths;
  fail_to_list("queue", at.selection.name, [&](NearMatches& matches) { offer_queue_names(at, matches); });
}

void add_queues(Table& table, const Viewpoint& at) {
  const std::vector<std::string_view> tops =
      at.selection.name.empty() ? std::vector<std::string_view>{kRootQueue} : queues_named(at);
  const Queue* const root = at.state.find_queue(kRootQueue);
  if (root == nullptr) return;
  visit_seen(at.scope(), *root, [&](const Queue& queue) {
    const bool is_named =
        std::ranges::any_of(tops, [&](std::string_view top) { return is_in_subtree(queue.path(), top); });
    if (is_named && is_wanted_queue(at, queue)) table.rows.push_back(queue_row(at, queue));
  });
}

// The one of that name, or else those that have it in theirs.
std::vector<const Node*> nodes_named(const Viewpoint& at) {
  if (const Node* exact = at.state.find_node(at.selection.name)) return {exact};
  const NamePattern pattern(at.selection.name);
  std::vector<const Node*> nodes;
  for (const auto& [name, node] : at.state.nodes_by_name) {
    if (pattern.empty() || pattern.occurs_in(name)) nodes.push_back(node);
  }
  if (!nodes.empty() || pattern.empty()) return nodes;
  fail_to_list("node", at.selection.name, [&](NearMatches& matches) {
    for (const std::string_view name : at.state.nodes_by_name | std::views::keys) matches.offer(name);
  });
}

// "6 of 8 Tesla-T4".
std::string models_in_use(const Node& node, const Resources& free) {
  std::vector<std::string> parts;
  for (const ModelAmount& each : models_in(node.spec.allocatable)) {
    parts.push_back(fmt::format("{} of {} {}", each.amount - free.get(each.name), each.amount, each.model()));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<Cell> node_row(const Node& node, std::string_view status, const GpuView& gpus) {
  const Resources pods{{kPods, 1}};
  const Resources free = free_on(node);
  const Resources stranded = gpus.stranded_on(node);
  return {node.name(),
          Cell(status).in(node.spec.cordoned ? Tone::Warning : Tone::Good),
          node.pods.size(),
          Against{node.spec.allocatable, pods},
          node.allocated,
          node.occupied,
          Against{free, pods},
          node.held.empty() ? Cell() : Cell(held_room(node)),
          models_in_use(node, free),
          stranded.empty() ? Cell() : Cell(stranded).in(Tone::Warning)};
}

void add_nodes(Table& table, const Viewpoint& at) {
  const auto is_wanted = [&](const Pod* pod) {
    return pod->app != nullptr && at.selection.takes(at.scope(), *pod->app, pod->spec);
  };
  const GpuView gpus(at.state);
  for (const Node* node : nodes_named(at)) {
    const std::string_view status = node->spec.cordoned ? "cordoned" : "schedulable";
    if (!at.selection.takes_state(status)) continue;
    if (at.selection.is_about_work() && std::ranges::none_of(node->pods, is_wanted)) continue;
    table.rows.push_back(node_row(*node, status, gpus));
  }
}

}  // namespace

void offer_queue_names(const Viewpoint& at, NearMatches& matches) {
  for (const Queue& queue : at.state.queues | std::views::values) {
    if (!at.scope().sees(queue)) continue;
    const std::string_view path = queue.path();
    matches.offer(path);
    for (std::size_t dot = 0; (dot = path.find('.', dot + 1)) != std::string_view::npos;) {
      matches.offer(path.substr(dot + 1), path);
    }
  }
}

Listing queue_listing() {
  return {.plural = "queues",
          .columns = {.columns = {"queue", "status", "apps", "running", "allocated", "pending", "guaranteed", "max",
                                  "maxApplications", "limits", "commands"},
                      .headings = {{"maxApplications", "MAX APPS"}},
                      .sentences = {"limits", "commands"},
                      .only_if_used = {"maxApplications", "limits", "commands"}},
          .states = {"active", "paused", "draining", "configured", "dynamic"},
          .add_rows = add_queues};
}

Listing node_listing() {
  return {.plural = "nodes",
          .columns = {.columns = {"node", "status", "pods", "allocatable", "allocated", "foreign", "available", "held",
                                  "models", "stranded"},
                      .only_if_used = {"held", "models", "stranded"}},
          .wide_in_get = {"available"},
          .wide_in_replay = {"available"},
          .states = {"schedulable", "cordoned"},
          .add_rows = add_nodes};
}

}  // namespace rota::audit
