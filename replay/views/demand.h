#pragma once

#include "engine/projector/state.h"

// The books count a waiting gang twice, for its pods and for its placeholders, as YuniKorn does. Its demand counts a
// placeholder in place of the pod that will replace it.

namespace rota {

Resources demand_of(const State& state, const App& app);
// Of its whole subtree.
Resources demand_of(const State& state, const Queue& queue);

}  // namespace rota
