#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/nodes/node_table.h"

namespace rota {

// The nodes that share one value of a label. Like slots, these numbers are reused.
using Domain = std::uint32_t;
inline constexpr Domain kNoDomain = 0;

// The nodes by their value of one label.
class Topology {
 public:
  Topology(std::string key, const NodeTable& table);

  Domain domain_of(Slot slot) const { return domain_of_[slot]; }
  // Empty for kNoDomain.
  std::span<const Slot> nodes_in(Domain domain) const { return domains_[domain].nodes; }
  std::span<const Slot> nodes_with(const std::string& value) const;
  // One more than the highest domain.
  Domain end() const { return static_cast<Domain>(domains_.size()); }

  // It has so few domains, like zones, that each can be a tag of the node tree.
  bool is_coarse() const { return domains_.size() <= 64; }
  std::uint64_t tag_of(Domain domain) const { return std::uint64_t{1} << (first_tag.value_or(0) + domain) % 64; }
  // Set while the tree has its tags.
  std::optional<std::uint32_t> first_tag;

  void add(Slot slot, const Labels& labels);
  void remove(Slot slot);

 private:
  struct Members {
    std::string value;
    std::vector<Slot> nodes;
  };

  std::string key_;
  std::vector<Domain> domain_of_;
  std::vector<Members> domains_;
  std::vector<Domain> vacant_;
  std::unordered_map<std::string, Domain> by_value_;
};

}  // namespace rota
