#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/projector/state.h"

// The checks' own model of topology requests.

namespace rota {

using Members = std::vector<const Pod*>;
using Seating = std::map<const Pod*, const Node*>;

// Those of one gang that one request applies to, in rank order.
struct RankedSet {
  Members newcomers;
  Members standing;
  // The labels that name a domain, the widest first. They are empty where nothing is required.
  std::vector<std::string> required;
  std::vector<std::string> slice;
  std::size_t slice_size = 1;
  bool is_understood = true;
};

// `newcomers` are Pending, and go together.
std::vector<RankedSet> ranked_sets_of(const State& state, const Members& newcomers);

// Unset if the node lacks one of the labels.
std::optional<std::string> domain_of(const Node& node, const std::vector<std::string>& labels);

// The domain with the most of these standing members, and of equals the first. Unset if none of them is in one.
std::optional<std::string> pin_of(const Members& standing, const std::vector<std::string>& labels);

// What the seating breaks, in words. Slices count only if no member stands.
std::optional<std::string> find_breach(const RankedSet& set, const Seating& seating);

}  // namespace rota
