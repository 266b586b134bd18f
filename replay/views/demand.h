#pragma once

#include <cstdint>
#include <map>

#include "engine/projector/state.h"

// The books count a waiting gang twice, for its pods and for its placeholders, as YuniKorn does. Its demand counts a
// placeholder in place of the pod that will replace it.

namespace rota {

// By shape, the application's Pending real pods for which a Pending placeholder stands.
std::map<ShapeId, std::int64_t> pods_behind_placeholders(const App& app);

Resources demand_of(const State& state, const App& app);
// Of its whole subtree.
Resources demand_of(const State& state, const Queue& queue);

}  // namespace rota
