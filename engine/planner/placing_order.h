#pragma once

#include <span>
#include <vector>

#include "engine/planner/draft.h"

namespace rota {

// Largest first, by dominant share of the cluster; then those that fewer nodes suit.
std::vector<const Pod*> in_placing_order(const Decisions& decisions, std::span<const Pod* const> pods);

// The greedy pass: each on the node of the room's choice. Nothing changes if it fails.
bool add_in_order(std::span<const Pod* const> members, Draft& draft);

}  // namespace rota
