#include "engine/topology/domain_rooms.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace rota {

DomainRooms::DomainRooms(const DomainTree& tree, const Confines& confines, const Region& root, const Seats& seats)
    : tree_(tree), confines_(confines), root_(root), unrounded_(1) {
  unrounded_.reserve(root.nodes.size() + 1);
  for (const Node* node : root.nodes) {
    unrounded_.push_back(unrounded_.back() + (confines.admits(tree, *node) ? seats(*node) : 0));
  }
  if (!confines.has_slices() || confines.slice_depth < root.depth) return;
  rounded_.resize(unrounded_.size());
  for (const Region& region : tree.within(root, confines.slice_depth)) {
    rounded_[region.first_node - root.first_node + 1] = unrounded(region) / confines.slice_size * confines.slice_size;
  }
  std::partial_sum(rounded_.begin(), rounded_.end(), rounded_.begin());
}

std::int64_t DomainRooms::sum(const std::vector<std::int64_t>& totals, const Region& region) const {
  if (region.depth <= root_.depth) return totals.back();
  const std::size_t first = region.first_node - root_.first_node;
  return totals[first + region.nodes.size()] - totals[first];
}

std::int64_t DomainRooms::of(const Region& region) const {
  return sum(rounded_.empty() || region.depth > confines_.slice_depth ? unrounded_ : rounded_, region);
}

std::vector<const Region*> DomainRooms::candidates(Depth depth, std::int64_t members, Fit fit) const {
  const std::int64_t sign = fit == Fit::Tightest ? 1 : -1;
  std::vector<std::tuple<std::int64_t, std::int64_t, std::int64_t, std::string_view, const Region*>> order;
  for (const Region& region : tree_.within(root_, depth)) {
    if (of(region) < members) continue;
    std::int64_t span = 0;
    if (confines_.preferred > depth) {
      divide(region, members, *confines_.preferred, [&span](const Region&, std::int64_t) { ++span; });
    }
    order.emplace_back(span, sign * of(region), region.parent != nullptr ? of(*region.parent) : 0, region.path,
                       &region);
  }
  std::ranges::sort(order);
  std::vector<const Region*> regions;
  regions.reserve(order.size());
  for (const auto& entry : order) regions.push_back(std::get<const Region*>(entry));
  return regions;
}

std::vector<const Node*> DomainRooms::fill(const Region& region, std::int64_t members) const {
  std::vector<const Node*> nodes;
  divide(region, members, node_depth(confines_.levels), [&nodes](const Region& leaf, std::int64_t there) {
    nodes.insert(nodes.end(), static_cast<std::size_t>(there), leaf.nodes.front());
  });
  return nodes;
}

void DomainRooms::divide(const Region& region, std::int64_t members, Depth down_to, const Visit& visit) const {
  if (region.depth == down_to) return visit(region, members);
  struct Child {
    std::int64_t negated_room = 0;
    std::int64_t unrounded = 0;
    const Region* region = nullptr;  // Siblings lie in one array, by path.
    auto operator<=>(const Child&) const = default;
  };
  std::vector<Child> children;
  for (const Region& child : region.children) {
    if (const std::int64_t room = of(child); room > 0) children.push_back({-room, unrounded(child), &child});
  }
  std::ranges::sort(children);
  auto roomiest = children.begin();
  for (; -roomiest->negated_room < members; ++roomiest) {
    divide(*roomiest->region, -roomiest->negated_room, down_to, visit);
    members += roomiest->negated_room;
  }
  const auto too_small = std::ranges::upper_bound(roomiest, children.end(), -members, {}, &Child::negated_room);
  const auto tightest =
      std::ranges::lower_bound(roomiest, too_small, std::prev(too_small)->negated_room, {}, &Child::negated_room);
  divide(*tightest->region, members, down_to, visit);
}

}  // namespace rota
