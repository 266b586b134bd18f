#include "engine/planner/confined_room.h"

#include <algorithm>
#include <set>

namespace rota {

void ConfinedRoom::confine(std::span<const Pod* const> pods, const Region& area) {
  for (const Pod* pod : pods) areas_[pod->id] = &area;
  cursors_.clear();
}

const Region* ConfinedRoom::area_of(const Pod& pod) const {
  const auto found = areas_.find(pod.id);
  return found == areas_.end() ? nullptr : found->second;
}

// It goes once round from the cursor, since spread and affinity can open a node that was passed over.
const Node* ConfinedRoom::take_node(const Pod& pod, FitClass& fit) {
  const Region* area = area_of(pod);
  if (area == nullptr) return whole_.take_node(pod, fit);
  if (takes_victims()) return whole_.take_node_in(pod, fit, *area);
  if (pod.sets_room_aside() && take(pod, fit, *pod.reserved_node)) return pod.reserved_node;
  const std::span<const Node* const> nodes = area->nodes;
  std::size_t& cursor = cursors_[{area, pod.shape_id}];
  for (std::size_t tried = 0; tried < nodes.size(); ++tried, cursor = (cursor + 1) % nodes.size()) {
    ++steps_;
    if (whole_.take(pod, fit, *nodes[cursor])) return nodes[cursor];
  }
  return nullptr;
}

bool ConfinedRoom::take(const Pod& pod, FitClass& fit, const Node& node) {
  const Region* area = area_of(pod);
  return (area == nullptr || area->contains(node)) && whole_.take(pod, fit, node);
}

std::optional<std::vector<const Node*>> ConfinedRoom::only_nodes() const {
  if (areas_.size() < members_) return std::nullopt;
  std::set<const Region*> areas;
  std::vector<const Node*> nodes;
  for (const auto& [pod, area] : areas_) {
    if (areas.insert(area).second) nodes.insert(nodes.end(), area->nodes.begin(), area->nodes.end());
  }
  std::ranges::sort(nodes, {}, &Node::name);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

}  // namespace rota
