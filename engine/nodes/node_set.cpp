#include "engine/nodes/node_set.h"

#include "engine/objects/text.h"

namespace rota {
namespace {

// Kubernetes compares only numbers that have no plus sign and no leading zero.
std::optional<std::int64_t> as_plain_integer(const std::string& text) {
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(text);
  return number && std::to_string(*number) == text ? number : std::nullopt;
}

bool covers_value(const Toleration& toleration, const Taint& taint) {
  if (toleration.comparison == TolerationTest::Equal) return toleration.any_value || toleration.value == taint.value;
  const std::optional<std::int64_t> bound = as_plain_integer(toleration.value);
  const std::optional<std::int64_t> actual = as_plain_integer(taint.value);
  return bound && actual && (toleration.comparison == TolerationTest::Greater ? *actual > *bound : *actual < *bound);
}

}  // namespace

NodeRules node_rules_of(const PodShape& shape, const std::string& required_node) {
  return {.name = required_node,
          .selector = shape.node_selector,
          .affinity = shape.node_affinity,
          .heeds_taints = true,
          .heeds_cordon = true,
          .tolerations = shape.tolerations,
          .preferred = shape.preferred_nodes,
          .features = shape.features};
}

bool NodeSet::tolerates(const Taint& taint) const {
  return std::ranges::any_of(rules_.tolerations, [&taint](const Toleration& toleration) {
    return (toleration.effect == TaintEffect::Any || toleration.effect == taint.effect) &&
           (toleration.key == taint.key || (toleration.key.empty() && toleration.any_value)) &&
           covers_value(toleration, taint);
  });
}

bool NodeSet::is_cordoned_off(const NodeSpec& node) const {
  return node.cordoned && rules_.heeds_cordon && !tolerates({.key = "node.kubernetes.io/unschedulable"});
}

const Taint* NodeSet::barring_taint(const NodeSpec& node) const {
  if (!rules_.heeds_taints) return nullptr;
  for (const Taint& taint : node.taints) {
    const bool bars = taint.effect == TaintEffect::NoSchedule || taint.effect == TaintEffect::NoExecute;
    if (bars && !tolerates(taint)) return &taint;
  }
  return nullptr;
}

bool NodeSet::has_labels(const NodeSpec& node) const {
  const auto has_pair = [&node](const Label& label) { return node.labels.find(label.key) == label.value; };
  const auto has_key = [&node](const std::string& key) { return node.labels.find(key).has_value(); };
  return std::ranges::all_of(rules_.selector, has_pair) && std::ranges::all_of(rules_.keys, has_key);
}

const std::string* NodeSet::missing_feature(const NodeSpec& node) const {
  for (const std::string& feature : rules_.features) {
    if (!std::ranges::binary_search(*node.features, feature)) return &feature;
  }
  return nullptr;
}

NodeSet::Rank NodeSet::rank(const NodeSpec& node) const {
  Rank rank;
  for (const Taint& taint : node.taints) {
    if (rules_.heeds_taints && taint.effect == TaintEffect::PreferNoSchedule && !tolerates(taint)) {
      ++rank.unwanted_taints;
    }
  }
  for (const auto& [weight, term] : rules_.preferred) {
    if (!matches(term, node.name, node.labels)) rank.missed_weight += weight;
  }
  return rank;
}

void NodeSet::offer(Slot slot, const NodeSpec& node) {
  refusals_.reset();
  if (nodes_.contains(slot) || (!rules_.name.empty() && rules_.name != node.name) || !has_labels(node)) return;
  if (is_cordoned_off(node) || barring_taint(node) != nullptr || missing_feature(node) != nullptr) return;
  if (rules_.affinity && !matches(*rules_.affinity, node.name, node.labels)) return;
  nodes_.insert(slot);
  tiers_[rank(node)].nodes.insert(slot);
}

void NodeSet::remove(Slot slot) {
  refusals_.reset();
  if (!nodes_.contains(slot)) return;
  nodes_.erase(slot);
  for (auto& [rank, tier] : tiers_) tier.nodes.erase(slot);
  std::erase_if(tiers_, [](const auto& entry) { return entry.second.nodes.empty(); });
}

std::string NodeSet::cause_of_refusal(const NodeSpec& node) const {
  if (is_cordoned_off(node)) return "are cordoned";
  if (const Taint* taint = barring_taint(node)) {
    return "have taint " + taint->key + (taint->value.empty() ? "" : "=") + taint->value;
  }
  if (!has_labels(node)) return "do not match the node selector";
  const std::string* feature = missing_feature(node);
  return feature != nullptr ? "do not declare the feature " + *feature : "do not match the node affinity";
}

const CauseCounts& NodeSet::refusals(const NodeTable& table) {
  if (!refusals_) {
    refusals_.emplace();
    table.for_each_node([&](Slot slot) {
      if (!nodes_.contains(slot)) ++(*refusals_)[cause_of_refusal(table.spec(slot))];
    });
  }
  return *refusals_;
}

}  // namespace rota
