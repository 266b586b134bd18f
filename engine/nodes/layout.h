#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/nodes/node_set.h"
#include "engine/nodes/registry.h"
#include "engine/nodes/topology.h"

namespace rota {

// The domains of a topology that have a node of some set.
class Coverage {
 public:
  Coverage(std::shared_ptr<NodeSet> nodes, std::shared_ptr<Topology> topology);

  bool includes(Slot slot) const { return nodes_->nodes().contains(slot); }
  std::size_t domains() const { return nodes_by_domain_.size(); }
  // Counts the node in for a `sign` of 1, and out for -1, as the set and the topology have it now.
  void count(Slot slot, int sign);

 private:
  std::shared_ptr<NodeSet> nodes_;
  std::shared_ptr<Topology> topology_;
  std::unordered_map<Domain, int> nodes_by_domain_;
};

// All that follows from the nodes' names, labels and taints alone. Each part is made when it is first asked for, shared
// by all who ask for the same, and kept up to date until they let go of it.
class Layout {
 public:
  Layout(const NodeTable& table, NodeIndex& index) : table_(table), index_(index) {}

  std::shared_ptr<Topology> topology(const std::string& key);
  std::shared_ptr<NodeSet> node_set(const NodeRules& rules);
  std::shared_ptr<Coverage> coverage(const NodeRules& rules, const std::string& key);

  // A list, perhaps with repeats, that has every node which matches. Unset if it would be longer than `most`.
  std::optional<std::vector<Slot>> shortlist(const NodeSelector& selector, std::size_t most);
  // Gives the tree the tags of a coarse topology, if it lacks them. This may change the tags of others.
  void tag(Topology& topology);

  // A node that changes is removed and added.
  void add(Slot slot);
  void remove(Slot slot);
  void drop_spares();

 private:
  std::optional<std::vector<Slot>> shortlist(const NodeSelectorTerm& term, std::size_t most);
  std::optional<std::vector<Slot>> shortlist(const NodeRules& rules);

  const NodeTable& table_;
  NodeIndex& index_;
  Registry<Topology> topologies_;
  Registry<NodeSet> sets_;
  Registry<Coverage> coverages_;
};

}  // namespace rota
