#include "engine/nodes/layout.h"

#include "engine/nodes/signature.h"

namespace rota {
namespace {

Signature signature_of(const NodeRules& rules) {
  return Signature(rules.name, rules.selector, rules.affinity, rules.keys, rules.heeds_taints, rules.heeds_cordon,
                   rules.tolerations, rules.preferred, rules.features);
}

std::vector<Slot> list_of(Slot slot) { return slot == kNoSlot ? std::vector<Slot>() : std::vector{slot}; }

}  // namespace

Coverage::Coverage(std::shared_ptr<NodeSet> nodes, std::shared_ptr<Topology> topology)
    : nodes_(std::move(nodes)), topology_(std::move(topology)) {
  nodes_->nodes().for_each([this](Slot slot) { count(slot, 1); });
}

void Coverage::count(Slot slot, int sign) {
  if (!includes(slot)) return;
  const Domain domain = topology_->domain_of(slot);
  const int nodes = nodes_by_domain_[domain] += sign;
  if (nodes == 0) nodes_by_domain_.erase(domain);
}

std::shared_ptr<Topology> Layout::topology(const std::string& key) {
  return topologies_.obtain(key, [&] { return std::make_unique<Topology>(key, table_); });
}

std::shared_ptr<NodeSet> Layout::node_set(const NodeRules& rules) {
  return sets_.obtain(signature_of(rules).bytes(), [&] {
    auto set = std::make_unique<NodeSet>(rules);
    const auto offer = [&](Slot slot) { set->offer(slot, table_.spec(slot)); };
    if (const auto candidates = shortlist(rules)) {
      std::ranges::for_each(*candidates, offer);
    } else {
      table_.for_each_node(offer);
    }
    return set;
  });
}

std::shared_ptr<Coverage> Layout::coverage(const NodeRules& rules, const std::string& key) {
  Signature signature = signature_of(rules);
  signature.add(key);
  return coverages_.obtain(signature.bytes(),
                           [&] { return std::make_unique<Coverage>(node_set(rules), topology(key)); });
}

std::optional<std::vector<Slot>> Layout::shortlist(const NodeSelectorTerm& term, std::size_t most) {
  for (const Requirement& field : term.fields) {
    if (field.op == Operator::In && field.values.size() == 1) return list_of(table_.slot_named(field.values.front()));
  }
  std::optional<std::vector<Slot>> shortest;
  for (const Requirement& expression : term.expressions) {
    if (expression.op != Operator::In) continue;
    const std::shared_ptr<Topology> by_value = topology(expression.key);
    std::size_t length = 0;
    for (const std::string& value : expression.values) length += by_value->nodes_with(value).size();
    if (length > most) continue;
    most = length;
    shortest.emplace();
    for (const std::string& value : expression.values) {
      std::ranges::copy(by_value->nodes_with(value), std::back_inserter(*shortest));
    }
  }
  return shortest;
}

std::optional<std::vector<Slot>> Layout::shortlist(const NodeSelector& selector, std::size_t most) {
  std::vector<Slot> all;
  for (const NodeSelectorTerm& term : selector.terms) {
    const auto some = shortlist(term, most);
    if (!some || all.size() + some->size() > most) return std::nullopt;
    all.insert(all.end(), some->begin(), some->end());
  }
  return all;
}

std::optional<std::vector<Slot>> Layout::shortlist(const NodeRules& rules) {
  if (!rules.name.empty()) return list_of(table_.slot_named(rules.name));
  NodeSelectorTerm pairs;
  for (const auto& [key, value] : rules.selector) pairs.expressions.push_back({key, Operator::In, {value}});
  auto by_selector = shortlist(pairs, table_.size());
  if (!rules.affinity) return by_selector;
  auto by_affinity = shortlist(*rules.affinity, by_selector ? by_selector->size() : table_.size());
  return by_affinity ? by_affinity : by_selector;
}

void Layout::tag(Topology& topology) {
  if (topology.first_tag) return;
  topology.first_tag = 0;
  // Beyond 64 domains in all, some share a tag, which only makes searches skip less.
  std::vector<std::uint64_t> tags(table_.end());
  std::uint32_t next = 0;
  topologies_.for_each([&](Topology& each) {
    if (!each.first_tag) return;
    each.first_tag = std::exchange(next, next + each.end());
    table_.for_each_node([&](Slot slot) { tags[slot] |= each.tag_of(each.domain_of(slot)); });
  });
  index_.set_tags(tags);
}

void Layout::add(Slot slot) {
  const NodeSpec& node = table_.spec(slot);
  topologies_.for_each([&](Topology& each) {
    each.add(slot, node.labels);
    each.first_tag.reset();
  });
  sets_.for_each([&](NodeSet& each) { each.offer(slot, node); });
  coverages_.for_each([slot](Coverage& each) { each.count(slot, 1); });
  index_.unbar_all();
}

void Layout::remove(Slot slot) {
  coverages_.for_each([slot](Coverage& each) { each.count(slot, -1); });
  sets_.for_each([slot](NodeSet& each) { each.remove(slot); });
  topologies_.for_each([slot](Topology& each) { each.remove(slot); });
  index_.unbar_all();
}

void Layout::drop_spares() {
  coverages_.drop_spares();
  sets_.drop_spares();
  topologies_.drop_spares();
}

}  // namespace rota
