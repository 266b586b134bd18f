#pragma once

#include <string_view>

#include "engine/projector/all_apps.h"

// Choosing applications by how they stand. Names may be in any case, and an unknown one throws InputError.

namespace rota {

// Any of a list with commas: states, outcomes, `waiting`, `held` (by a hold or a pause) and `unfinished`. Running
// includes Starting, and Failed is the outcome as well as the state. An empty list lets all through.
AppFilter state_filter(std::string_view names);

// Those with pods that wait for this reason, which may be InLine. An empty name lets all through.
AppFilter reason_filter(std::string_view name);

}  // namespace rota
