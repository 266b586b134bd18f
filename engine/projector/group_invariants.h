#pragma once

#include <string>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// The part of check_invariants() that is about pod groups. It recounts them, and adds a sentence for each fault.
void check_groups(const State& state, std::vector<std::string>& faults);

}  // namespace rota
