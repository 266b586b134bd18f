#pragma once

#include "engine/projector/state.h"

namespace rota {

// Names what apply() makes of a log. A change after which the same events give other records raises it, and adds a step
// to migration.cpp. Format 1 was released with fold 0.
inline constexpr int kFold = 3;

// Brings the records of a base that an older `fold` made up to kFold; for the codec alone, before it links them.
// Snapshots need none of this: they are made again from the frames. Throws InvariantViolation.
void migrate(State& state, int fold);

}  // namespace rota
