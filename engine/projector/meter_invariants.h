#pragma once

#include <string>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// The part of check_invariants() that is about accounts and budgets: the right ones exist, and they hold what the pods
// on nodes have used. What pods that have left used is in the log alone, and `verify` recounts it from there.
void check_meters(const State& state, std::vector<std::string>& faults);

}  // namespace rota
