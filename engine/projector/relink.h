#pragma once

#include "engine/projector/state.h"

namespace rota {

// Completes a state whose cluster record, queues, apps, pods, nodes and shapes hold nothing but their records: makes
// every link and sum. Throws InvariantViolation if a record names something that is not there.
void relink(State& state);

}  // namespace rota
