#include "engine/nodes/topology.h"

namespace rota {

Topology::Topology(std::string key, const NodeTable& table) : key_(std::move(key)), domains_(1) {
  table.for_each_node([&](Slot slot) { add(slot, table.spec(slot).labels); });
}

std::span<const Slot> Topology::nodes_with(const std::string& value) const {
  const auto found = by_value_.find(value);
  return nodes_in(found == by_value_.end() ? kNoDomain : found->second);
}

void Topology::add(Slot slot, const Labels& labels) {
  if (slot >= domain_of_.size()) domain_of_.resize(slot + 1);
  const auto value = labels.find(key_);
  if (!value) return;
  Domain& domain = by_value_[std::string(*value)];
  if (domain == kNoDomain) {
    if (vacant_.empty()) {
      vacant_.push_back(end());
      domains_.emplace_back();
    }
    domain = vacant_.back();
    vacant_.pop_back();
    domains_[domain].value = *value;
  }
  domains_[domain].nodes.push_back(slot);
  domain_of_[slot] = domain;
}

void Topology::remove(Slot slot) {
  const Domain domain = std::exchange(domain_of_[slot], kNoDomain);
  if (domain == kNoDomain) return;
  std::erase(domains_[domain].nodes, slot);
  if (!domains_[domain].nodes.empty()) return;
  by_value_.erase(domains_[domain].value);
  domains_[domain] = {};
  vacant_.push_back(domain);
}

}  // namespace rota
