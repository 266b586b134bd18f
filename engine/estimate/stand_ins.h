#pragma once

#include <vector>

#include "engine/model/objects.h"
#include "engine/projector/state.h"

namespace rota {

// Objects in place of those that scheduling reads and the log lacks, for the state's pods and those among `arrivals`:
// bare namespaces, and claims whose volumes every node reaches. A pod that is known to wait for its volumes gets no
// claim, and so goes on waiting.
std::vector<Object> stand_ins_for(const State& state, const std::vector<Object>& arrivals);

}  // namespace rota
