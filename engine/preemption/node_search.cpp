#include "engine/preemption/node_search.h"

#include <algorithm>

namespace rota {

NodeSearch::NodeSearch(const VictimIndex& index, PreemptionRight& right, const std::vector<const Node*>& clearing)
    : walk_(std::in_place, index, right) {
  for (const Node* node : clearing) {
    hopes_.insert({.node = node});
    met_.insert(node->id);
  }
}

NodeSearch::NodeSearch(std::span<const Node* const> nodes) {
  for (const Node* node : nodes) reconsider(*node);
}

void NodeSearch::add_hopes(PreemptionRight& right, Effort& effort) {
  while (walk_ && walk_->peek() != nullptr) {
    const Hope next{walk_->peek()->harm, walk_->peek()->node};
    if (!hopes_.empty() && (credit_ == 0 || !(next < *hopes_.begin()))) return;
    ++effort.steps;
    const Victim* victim = walk_->step(right);
    if (victim == nullptr) continue;
    for (const Pod* pod : victim->pods) {
      if (met_.insert(pod->node_id).second) hopes_.insert({next.harm, pod->node});
    }
  }
}

std::optional<NodeSearch::Found> NodeSearch::best(PreemptionRight& right, Effort& effort, const Evaluate& evaluate) {
  credit_ = std::min(credit_ + kMoreForEachPod, kMostCompared);
  for (add_hopes(right, effort); !hopes_.empty(); add_hopes(right, effort)) {
    const Hope hope = *hopes_.begin();
    const bool is_bounded = bounded_.erase(hope.node->id) > 0;
    std::optional<Chosen> chosen = evaluate(*hope.node, is_bounded ? std::nullopt : std::optional(hope.harm));
    if (chosen && chosen->harm <= hope.harm) return Found{hope.node, std::move(chosen->victims)};
    hopes_.erase(hopes_.begin());
    if (!chosen) continue;
    hopes_.insert({chosen->harm, hope.node});
    if (chosen->victims.empty()) bounded_.insert(hope.node->id);
    if (credit_ > 0 && !is_bounded) --credit_;
  }
  return std::nullopt;
}

}  // namespace rota
