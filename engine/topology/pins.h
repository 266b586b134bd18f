#pragma once

#include <span>
#include <vector>

#include "engine/topology/sets.h"

// Where standing members hold their set and its slices.

namespace rota {

// The domain of that level with the most of them, and of equals the first by path. Null if there are none.
const Region* find_pin(const DomainTree& tree, std::span<const Pod* const> standing, Depth depth);

// Those that have a member to be placed. The set must know its own pin.
std::vector<Slice> slices_of(const MemberSet& set);

}  // namespace rota
