#pragma once

#include <string>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// Recounts every sum and link from the records, sharing no code with apply(), and checks the rules that hold between
// frames. Returns a sentence for each fault.
std::vector<std::string> check_invariants(const State& state);

}  // namespace rota
