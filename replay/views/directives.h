#pragma once

#include "engine/objects/json_writer.h"
#include "replay/views/viewer.h"

// The commands that are in force, and those that a viewer may give. Each function writes members of an open object.

namespace rota {

// `hold`, `top`, `move`, `cancellation`, `pause` and `commands`, for an application that the viewer sees.
void write_directives(JsonWriter& json, const App& app, const Viewer& viewer);
// `pause`, `pausedBy` and `commands`.
void write_directives(JsonWriter& json, const Queue& queue, const Viewer& viewer);
// `paused`: each paused queue that the scope sees.
void write_pauses(JsonWriter& json, const State& state, const Scope& scope);

// The queue itself if it is paused, or else its nearest ancestor that is. Null if there is none.
const Queue* nearest_paused(const Queue* queue);

}  // namespace rota
