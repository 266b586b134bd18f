#pragma once

#include "engine/projector/state.h"

// What the run times of our pods mean for their gangs and for the samples. All but stretch() is for apply() alone.

namespace rota::run_times {

void note_arrival(Pod& pod);
void lower(Pod& pod, const RunTime& lowered);
// An application's real pods are reset all together, in log order.
void reset(Pod& pod, const RunTime& anew);
// Before the move is made.
void note_end(State& state, const Pod& pod, const PodMoved& move);

// Counts a real pod's run time into its gang's.
void stretch(std::optional<RunTime>& gang, const RunTime& member);

}  // namespace rota::run_times
