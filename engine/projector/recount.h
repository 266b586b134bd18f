#pragma once

#include <string>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// The part of check_invariants() that also holds between the events of a frame: every sum, link and index is what the
// records give. It shares no code with apply(), and follows none of the state's pointers.
std::vector<std::string> recount(const State& state);

}  // namespace rota
