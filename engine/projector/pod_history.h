#pragma once

#include "engine/projector/state.h"

// What an application and the totals remember of a pod, for its outcome, its summary and the metrics; for apply()
// alone. The pod is live and ours.

namespace rota::pod_history {

void note_arrival(Pod& pod);
// Before the move is made.
void note_move(State& state, Pod& pod, const PodMoved& move);
// Once for each real pod that is doomed as a victim.
void note_preemption(Pod& pod);
// Before a holding pod's request changes.
void note_resize(Pod& pod, Time now);

}  // namespace rota::pod_history
