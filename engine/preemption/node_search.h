#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "engine/preemption/victim_choice.h"
#include "engine/preemption/victim_walk.h"

namespace rota {

// Finds the node with the least harmful victims, for one pod after another of the same kind. Nodes come up in the order
// of their least harmful victim, until no other could be better or enough have been compared. Each preemption only
// makes the choices worse, so a node is looked at again only when it seems the best.
class NodeSearch {
 public:
  // The victims that would make room on a node; unset if none would. If they plainly do more harm than is hoped, it
  // may return a closer bound on that instead, with no victims.
  using Evaluate = std::function<std::optional<Chosen>(const Node&, const std::optional<Harm>& hoped)>;
  struct Found {
    const Node* node = nullptr;
    Victims victims;
  };

  // On `clearing` nodes pods are terminating, so they may need no victim. No node may come or go during the search.
  NodeSearch(const VictimIndex& index, PreemptionRight& right, const std::vector<const Node*>& clearing);
  // Only among these, each of which is looked at.
  explicit NodeSearch(std::span<const Node* const> nodes);

  // The node has become better.
  void reconsider(const Node& node) { hopes_.insert({.node = &node}); }

  std::optional<Found> best(PreemptionRight& right, Effort& effort, const Evaluate& evaluate);

 private:
  static constexpr std::size_t kMostCompared = 100;
  static constexpr std::size_t kMoreForEachPod = 4;

  // With a lower bound on the harm.
  using Hope = VictimIndex::Rank;

  void add_hopes(PreemptionRight& right, Effort& effort);

  std::optional<VictimWalk> walk_;
  std::set<Hope> hopes_;
  std::set<NodeId> met_;
  std::set<NodeId> bounded_;            // Those whose hope is such a bound, and that have been counted as compared.
  std::size_t credit_ = kMostCompared;  // How many more nodes may turn out to be worse than was hoped.
};

}  // namespace rota
