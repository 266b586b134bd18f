#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "engine/nodes/label_index.h"
#include "engine/nodes/layout.h"

namespace rota {

// How many pods of some kind each domain of a topology holds.
class Tally {
 public:
  enum class Use : std::uint8_t {
    Affinity,      // The pods that match all the terms.
    AntiAffinity,  // The same.
    Spread,        // The same, on the eligible nodes, and without those that are terminating.
    Carriers,      // The pods that have the one term as required anti-affinity, and so repel those that match it.
  };

  // `eligible` is for Spread alone. It starts at zero.
  Tally(Use use, std::vector<AffinityTerm> terms, std::shared_ptr<Topology> topology,
        std::shared_ptr<Coverage> eligible, LabelIndex& index);

  Use use() const { return use_; }
  const std::vector<AffinityTerm>& terms() const { return terms_; }
  Topology& topology() const { return *topology_; }
  const LabelIndex::Listing& listing() const { return listing_; }

  bool empty() const { return by_domain_.empty(); }
  std::int64_t in(Domain domain) const {
    const auto found = by_domain_.find(domain);
    return found == by_domain_.end() ? 0 : found->second;
  }
  // For Spread: the least in any eligible domain, or 0 if there are fewer of them than `min_domains`.
  std::int64_t least(std::int64_t min_domains) const;

  // Counts a pod in for a `sign` of 1, and out for -1. True if that may let another pod fit somewhere.
  bool count(Slot slot, int sign);
  void clear();

  // When, by the Census' clock, it last changed in a way that may help pods beyond the node on which it did.
  std::uint64_t eased_at = 0;

 private:
  Use use_;
  std::vector<AffinityTerm> terms_;
  std::shared_ptr<Topology> topology_;
  std::shared_ptr<Coverage> eligible_;
  LabelIndex::Listing listing_;
  std::unordered_map<Domain, std::int64_t> by_domain_;     // No zeros.
  std::map<std::int64_t, std::int64_t> domains_by_count_;  // For Spread. No zeros.
};

}  // namespace rota
