#pragma once

#include "engine/projector/state.h"
#include "replay/audit/document.h"

namespace rota::audit {

// Adds how a waiting application stands in `state`: what holds it, with the figures, its place in its queue's line and
// who is ahead. With a `pod`, it is that pod's obstacle, and its place among its application's.
void describe_line(Document& document, const State& state, AppId app_id, PodId pod_id, std::size_t limit);

}  // namespace rota::audit
