#pragma once

#include "tests/harness/world.h"
#include "tests/simulation/seeded/fit.h"

// Each check throws InvariantViolation.

namespace rota {

// A pod of a group, or with a topology request, that no command stops: it says why it waits, and the reason is true.
// `nominated` has the nodes that other schedulers' pods wait for.
void check_waiting_member(const State& state, const Pod& pod, const PodObject& object, const NodeNames& nominated);

// No group holds room, withholds binds or has a clock, and each has its object's minimum.
void check_groups_at_rest(World& world);

}  // namespace rota
