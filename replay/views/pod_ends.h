#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/queues/scope.h"

// Why pods ended, and for whom they were preempted.

namespace rota {

// The reason for a move, for people: "reported failed: OOMKilled, exit code 137".
std::string describe_move(const PodMoved& move);

// The fields `endReason` and `exitCode`, as far as they are known.
void write_end(JsonWriter& json, const PodEnd& end);

// When its last real pod had gone, unless it has one again. The completing timeout comes after that.
std::optional<Time> end_of_work(const AppRecord& app);

struct KnownApp {
  AppId id{};
  bool with_every_pod = false;  // The scope sees those too.
};
// The newest application of that id, if the state has one and the scope sees it.
std::optional<KnownApp> known_app(const State& state, const Scope& scope, std::string_view id);

// Each is an array, with the latest last. A member is told only of those preemptors that are known in `state`.
void write_ends(JsonWriter& json, const AppRecord& app, const Scope& scope);
void write_preemptors(JsonWriter& json, const AppRecord& app, const Scope& scope, const State* state);

}  // namespace rota
