#pragma once

#include <string>
#include <string_view>

#include "engine/projector/state.h"

namespace rota {

std::string queue_json(const State& state, const Queue& queue, bool with_subtree);

// Its own maximum, or the cluster's capacity for root.
const Resources& shown_maximum(const State& state, const Queue& queue);

}  // namespace rota
