#pragma once

#include <string>

#include "engine/projector/state.h"

namespace rota {

// A list of the one partition.
std::string partitions_json(const State& state);
// In order, ending with the implicit rule `recovery`.
std::string placement_rules_json(const State& state);

}  // namespace rota
