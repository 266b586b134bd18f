#include "engine/nodes/domain_tree.h"

#include <algorithm>

namespace rota {
namespace {

// A part of a path. A stray node does not join the domain that happens to have its name.
struct PathStep {
  std::string_view name;
  bool is_stray = false;
  auto operator<=>(const PathStep&) const = default;
};
using Route = std::vector<PathStep>;

Route route_to(const Node& node, const LevelList& levels) {
  Route route;
  route.reserve(levels.size() + 1);
  for (const std::string& label : levels) {
    const auto value = !route.empty() && route.back().is_stray ? std::nullopt : node.spec.labels.find(label);
    route.push_back({value.value_or(node.name()), !value});
  }
  route.push_back({node.name()});
  return route;
}

std::string path_below(const Region& parent, std::string_view name) {
  if (parent.is_stray) return parent.path;
  return parent.depth == 0 ? std::string(name) : parent.path + '/' + std::string(name);
}

}  // namespace

bool Region::contains(const Node& node) const { return &tree->around(node, depth) == this; }

DomainTree::DomainTree(const State& state, const LevelList& levels) : levels_(node_depth(levels) + 1) {
  std::vector<std::pair<Route, const Node*>> routes;
  routes.reserve(state.nodes.size());
  for (const auto& [name, node] : state.nodes_by_name) routes.emplace_back(route_to(*node, levels), node);
  std::ranges::sort(routes, {}, [](const auto& entry) -> const Route& { return entry.first; });
  for (const auto& [route, node] : routes) nodes_.push_back(node);

  levels_.front().push_back({.nodes = nodes_, .tree = this});
  for (Depth depth = 1; depth < levels_.size(); ++depth) {
    std::vector<Region>& level = levels_[depth];
    level.reserve(nodes_.size());  // Their parents point at them.
    for (Region& parent : levels_[depth - 1]) {
      const std::size_t first_child = level.size();
      const std::size_t end = parent.first_node + parent.nodes.size();
      for (std::size_t first = parent.first_node, next = first; first < end; first = next) {
        const PathStep& step = routes[first].first[depth - 1];
        while (next < end && routes[next].first[depth - 1] == step) ++next;
        level.push_back({.path = path_below(parent, step.name),
                         .depth = depth,
                         .is_stray = step.is_stray,
                         .parent = &parent,
                         .nodes = std::span(nodes_).subspan(first, next - first),
                         .first_node = first,
                         .tree = this});
      }
      parent.children = std::span(level).subspan(first_child);
    }
  }
  for (const Region& leaf : levels_.back()) leaves_.emplace(leaf.nodes.front()->id, &leaf);
}

std::span<const Region> DomainTree::within(const Region& region, Depth depth) const {
  const std::vector<Region>& level = levels_[depth];
  if (depth == region.depth) return {&region, 1};
  const auto from = [&level](std::size_t node) {
    return std::ranges::lower_bound(level, node, {}, &Region::first_node);
  };
  return {from(region.first_node), from(region.first_node + region.nodes.size())};
}

const Region& DomainTree::around(const Node& node, Depth depth) const {
  const Region* region = leaves_.at(node.id);
  while (region->depth > depth) region = region->parent;
  return *region;
}

Depth DomainTree::shared_depth(const Node& first, const Node& second) const {
  const Region* left = leaves_.at(first.id);
  for (const Region* right = leaves_.at(second.id); left != right; right = right->parent) left = left->parent;
  return left->depth;
}

}  // namespace rota
