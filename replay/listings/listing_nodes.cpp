#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "replay/chronicle/name_pattern.h"
#include "replay/listings/listing.h"
#include "replay/views/gpus.h"
#include "replay/views/models.h"
#include "replay/views/pod_groups.h"

namespace rota::audit {
namespace {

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
