#pragma once

#include <string>
#include <vector>

#include "engine/nodes/placer.h"
#include "engine/queues/group.h"
#include "engine/topology/confines.h"

namespace rota {

struct Slice {
  std::vector<const Pod*> members;  // Those to be placed, in rank order. Fewer than its size if others stand or lack.
  const Region* pin = nullptr;      // Set while one stands.
};

// The members of a group that one request applies to. It is valid until the next event.
struct MemberSet {
  Confines confines;
  const DomainTree* tree = nullptr;
  std::vector<const Pod*> members;   // Those to be placed, in rank order.
  std::vector<const Pod*> standing;  // In rank order. With them, others of the gang that have preempted.
  const Region* pin = nullptr;       // Its domain of the required level, while one stands.
  std::vector<Slice> slices;
  bool may_grow = false;  // None stands, and more members than these are pending or missing.

  // Where all of it must lie.
  const Region& bounds() const { return pin != nullptr ? *pin : tree->cluster(); }
};

struct GangSets {
  std::vector<MemberSet> sets;     // The largest first.
  std::vector<const Pod*> others;  // In no set.
  std::string unsupported;         // If set, a sentence on what cannot be understood, and nothing else counts.

  // Leaves out all that is only preferred. A set that requires nothing joins the others.
  void drop_preferences();
};

inline bool asks_for_topology(const Group& group) {
  return group.is_gang() &&
         std::ranges::any_of(group.members(), [](const Pod* pod) { return static_cast<bool>(topology_of(*pod)); });
}

GangSets sets_of(const State& state, Placer& placer, const Group& group);

// Equal for groups of equal shapes, unless a topology treats them differently. Empty if the group asks for none.
std::string topology_signature(const Group& group);

// The narrowest domain that a pod of that request may not leave, if it is on that node.
const Region& bounds_around(const State& state, Placer& placer, const TopologyRequest& request, const Node& node);

}  // namespace rota
