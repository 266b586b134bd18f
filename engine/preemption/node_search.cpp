#include "engine/preemption/node_search.h"

namespace rota {

NodeSearch::NodeSearch(const State& state, const std::vector<const Node*>& clearing)
    : state_(state), unseen_(state.nodes_by_name.begin()) {
  for (const Node* node : clearing) {
    known_.emplace(false, false, 0, node->name());
    clearing_.insert(node->name());
  }
}

std::optional<NodeSearch::Found> NodeSearch::best(const Evaluate& evaluate) {
  const auto first_hope = [this] {
    while (unseen_ != state_.nodes_by_name.end() && clearing_.contains(unseen_->first)) ++unseen_;
    if (unseen_ != state_.nodes_by_name.end()) {
      const Cost hope(false, false, 1, unseen_->first);
      if (known_.empty() || hope < *known_.begin()) {
        known_.insert(hope);
        ++unseen_;
      }
    }
    return known_.begin();
  };
  for (auto hope = first_hope(); hope != known_.end(); hope = first_hope()) {
    const Node& node = *state_.find_node(std::get<std::string_view>(*hope));
    std::optional<std::vector<Victim>> victims = evaluate(node);
    Cost cost(false, false, 0, node.name());
    if (victims) {
      auto& [spared, originator, pods, name] = cost;
      for (const Victim& victim : *victims) {
        spared = spared || victim.spared;
        originator = originator || victim.originator;
        pods += victim.pods.size();
      }
      if (cost <= *hope) return Found{&node, std::move(*victims)};
    }
    known_.erase(hope);
    if (victims) known_.insert(cost);
  }
  return std::nullopt;
}

}  // namespace rota
