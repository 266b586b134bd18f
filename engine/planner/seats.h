#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/planner/draft.h"
#include "engine/topology/sets.h"

namespace rota {

// How many pods of one shape could go to a node together, under every constraint and beside those of the draft.
class SeatCounter {
 public:
  // There is at least one, and none is in the draft.
  SeatCounter(std::span<const Pod* const> pods, Draft& draft, std::size_t nodes_to_count);

  std::int64_t operator()(const Node& node) const;

 private:
  Draft& draft_;
  // The first, and further ones if they may keep each other off a node.
  std::vector<std::pair<const Pod*, std::shared_ptr<FitClass>>> samples_;
};

// Puts members of a set as near as they can be to some node: in the narrowest domain that they can share with it, and
// there on the node with the least room, and then the first by name.
class NearestSeats {
 public:
  NearestSeats(const MemberSet& set, Draft& draft) : set_(set), draft_(draft) {}

  // Only inside `bounds`, which the anchor need not be.
  bool add(const Pod& pod, const Node& anchor, const Region& bounds);
  // After the draft has changed otherwise.
  void forget(const Node& node);

 private:
  const MemberSet& set_;
  Draft& draft_;
  std::map<std::shared_ptr<FitClass>, boost::unordered_flat_map<NodeId, std::int64_t>> seats_;
};

}  // namespace rota
