#pragma once

#include <string>
#include <string_view>

#include "replay/views/viewer.h"

namespace rota {

std::string queue_json(const State& state, const Queue& queue, bool with_subtree, const Viewer& viewer);

// Its own maximum, or the cluster's capacity for root.
const Resources& shown_maximum(const State& state, const Queue& queue);

}  // namespace rota
