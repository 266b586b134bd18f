#pragma once

#include <string>

#include "engine/objects/json_writer.h"
#include "engine/projector/records.h"

// Why pods ended, and for whom they were preempted.

namespace rota {

// The reason for a move, for people: "reported failed: OOMKilled, exit code 137".
std::string describe_move(const PodMoved& move);

// The fields `endReason` and `exitCode`, as far as they are known.
void write_end(JsonWriter& json, const PodEnd& end);

// Each is an array, with the latest last.
void write_ends(JsonWriter& json, const AppRecord& app);
void write_preemptors(JsonWriter& json, const AppRecord& app);

}  // namespace rota
