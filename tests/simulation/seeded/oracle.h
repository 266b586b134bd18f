#pragma once

#include "tests/harness/world.h"

// What must hold of any run of a random workload. It shares no code with the scheduler. Each check throws
// InvariantViolation.

namespace rota {

// After each frame: no pod that it scheduled passes a limit, the history agrees with the counts, and no placeholder is
// an originator.
void check_frame(const State& after, const Frame& frame);

// Once nothing more happens: the state equals the cluster, and each pod that waits says why, and fits nowhere
// unless a command stops it.
void check_at_rest(World& world);

// Once every pod has been deleted, too: nothing is left.
void check_emptied(const State& state);

}  // namespace rota
