#pragma once

#include <string>
#include <string_view>

#include "engine/projector/state.h"

// Frames and snapshots as the FlatBuffers of schema/. The decoders take any bytes, at any alignment, and throw
// InputError for those that are not valid.

namespace rota {

std::string encode_frame(const Frame& frame);
Frame decode_frame(std::string_view bytes);

// Equal states give equal bytes.
std::string encode_snapshot(const State& state);
State decode_snapshot(std::string_view bytes);

// The name of the event's table, such as "PodMoved".
std::string_view event_name(const Event& event);
// Its fields as a JSON object, named as in the schema. Times are Unix milliseconds, and what is unset is left out.
std::string event_json(const Event& event);

}  // namespace rota
