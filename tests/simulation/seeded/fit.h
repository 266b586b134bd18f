#pragma once

#include <set>
#include <span>
#include <string>

#include "engine/projector/state.h"

// The checks' own model of what fits, for the rules that random workloads use.

namespace rota {

using NodeNames = std::set<std::string, std::less<>>;

// Whether usage plus `more` is within every limit on what `request` asks for.
bool is_within_limits(const App& app, const Resources& request, const Resources& more);
bool has_slots(const App& app, std::int64_t more);
// Whether the application could have this much more.
bool has_quota_for(const App& app, const Resources& request);

// With the pods of `beside` there too.
bool node_takes(const Node& node, const Pod& pod, std::span<const Pod* const> beside = {});
// If that were its request.
bool node_takes(const Node& node, const Pod& pod, const Resources& request, std::span<const Pod* const> beside = {});

}  // namespace rota
