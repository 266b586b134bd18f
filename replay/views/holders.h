#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/queues/scope.h"

namespace rota {

// Each of these two is the leaf whose holder is meant, or null.
// The application's own, if the application is its holder.
const Queue* leaf_held_by(const App& app);
// The one for whose holder pods wait with this obstacle, if it still has one.
const Queue* leaf_behind(const State& state, const Obstacle& obstacle);

// The oldest holder first.
std::vector<const Queue*> leaves_with_holders(const State& state);

// "the nodes, and the headroom from root.a.b up to root".
std::string describe_guard(std::string_view leaf, const Holder& holder);

// These two are for a leaf that has a holder.
bool sees_holder(const State& state, const Scope& scope, const Queue& leaf);
// The `holder` object.
void write_holder(JsonWriter& json, const State& state, const Queue& leaf, const Scope& scope);

}  // namespace rota
