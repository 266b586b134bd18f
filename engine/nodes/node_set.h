#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/nodes/node_index.h"

namespace rota {

// What is asked of a node's own name, labels, taints and declared features.
struct NodeRules {
  std::string name;  // Empty for any.
  Labels selector;
  std::optional<NodeSelector> affinity;
  std::vector<std::string> keys;  // Labels that it must have, with any value.
  bool heeds_taints = false;
  bool heeds_cordon = false;
  std::vector<Toleration> tolerations;
  std::vector<PreferredNodeTerm> preferred;
  std::vector<std::string> features;
};

// All that a pod of this shape asks of a node alone. `required_node` is empty for any.
NodeRules node_rules_of(const PodShape& shape, const std::string& required_node = {});

// How many nodes fail for each cause, worded to follow a count: "have taint gpu=true".
using CauseCounts = std::map<std::string, std::size_t>;

// The nodes that meet some NodeRules.
class NodeSet {
 public:
  // Lower is better.
  struct Rank {
    std::int64_t unwanted_taints = 0;
    std::int64_t missed_weight = 0;
    auto operator<=>(const Rank&) const = default;
  };
  // The nodes that the rules like equally well.
  struct Tier {
    SlotSet nodes;
    LaneLease lane;
  };

  explicit NodeSet(NodeRules rules) : rules_(std::move(rules)) {}

  const SlotSet& nodes() const { return nodes_; }
  // None is empty.
  std::map<Rank, Tier>& tiers() { return tiers_; }

  // Adds the node if it meets the rules.
  void offer(Slot slot, const NodeSpec& node);
  void remove(Slot slot);

  // For a node that is not in the set.
  std::string cause_of_refusal(const NodeSpec& node) const;
  // For all of them. Costs a pass over the nodes only after one has changed.
  const CauseCounts& refusals(const NodeTable& table);

 private:
  bool is_cordoned_off(const NodeSpec& node) const;
  const Taint* barring_taint(const NodeSpec& node) const;
  bool has_labels(const NodeSpec& node) const;
  const std::string* missing_feature(const NodeSpec& node) const;
  bool tolerates(const Taint& taint) const;
  Rank rank(const NodeSpec& node) const;

  NodeRules rules_;
  SlotSet nodes_;
  std::map<Rank, Tier> tiers_;
  std::optional<CauseCounts> refusals_;
};

}  // namespace rota
