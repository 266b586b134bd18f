#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/preemption/victims.h"

namespace rota {

// Finds the node with the best victims, for one pod after another of the same kind. Each preemption only makes the
// choices worse, so a node is looked at again only when it seems the best, and the search stops at the first node that
// no other could beat.
class NodeSearch {
 public:
  // The victims that would make room on a node; unset if none would.
  using Evaluate = std::function<std::optional<std::vector<Victim>>(const Node&)>;
  struct Found {
    const Node* node = nullptr;
    std::vector<Victim> victims;
  };

  // On `clearing` nodes pods are terminating, so they may need no victim. No node may come or go during the search.
  NodeSearch(const State& state, const std::vector<const Node*>& clearing);

  std::optional<Found> best(const Evaluate& evaluate);

 private:
  // Whether a victim is spared, whether one is an originator, how many pods there are, and the node's name.
  using Cost = std::tuple<bool, bool, std::size_t, std::string_view>;

  const State& state_;
  std::set<Cost> known_;  // Each is a lower bound.
  std::set<std::string_view> clearing_;
  decltype(State::nodes_by_name)::const_iterator unseen_;
};

}  // namespace rota
