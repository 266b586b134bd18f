#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <string>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// Node labels, the widest first. A level is named by its depth: 0 is the cluster, 1 the first label, and the one after
// the last label is the node.
using LevelList = std::vector<std::string>;
using Depth = std::size_t;

inline Depth node_depth(const LevelList& levels) { return levels.size() + 1; }

class DomainTree;

// One domain of some level.
struct Region {
  std::string path;  // "b1/r1". A node's name stands in for the labels that it lacks.
  Depth depth = 0;
  bool is_stray = false;  // It is a node that lacks this level's label, or a wider one.
  const Region* parent = nullptr;
  std::span<const Region> children;    // By path.
  std::span<const Node* const> nodes;  // Depth first.
  std::size_t first_node = 0;          // The place of its first among the cluster's.
  const DomainTree* tree = nullptr;

  bool contains(const Node& node) const;
};

// The cluster's domains. It is valid until a node comes, goes or is relabelled.
class DomainTree {
 public:
  DomainTree(const State& state, const LevelList& levels);
  DomainTree(const DomainTree&) = delete;
  DomainTree& operator=(const DomainTree&) = delete;

  const Region& cluster() const { return levels_.front().front(); }
  // Those of that level, which is no wider than its own, inside the region. They are depth first.
  std::span<const Region> within(const Region& region, Depth depth) const;
  const Region& around(const Node& node, Depth depth) const;
  // The level of the narrowest domain that holds both.
  Depth shared_depth(const Node& first, const Node& second) const;

 private:
  std::vector<const Node*> nodes_;
  std::vector<std::vector<Region>> levels_;
  boost::unordered_flat_map<NodeId, const Region*> leaves_;
};

}  // namespace rota
