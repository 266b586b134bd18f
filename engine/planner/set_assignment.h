#pragma once

#include "engine/planner/planner.h"
#include "engine/topology/sets.h"

namespace rota {

// Finds nodes for a group that has sets: by the room's rule for domains, and else by a search.
bool assign_sets(const Decisions& decisions, const GangSets& gang, Room& room, Plan& plan);

}  // namespace rota
