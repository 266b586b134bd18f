#pragma once

#include <string>

#include "engine/queues/scope.h"

namespace rota {

std::string node_json(const State& state, const Node& node, const Scope& scope);
// By name, with only their amounts.
std::string brief_nodes_json(const State& state);
std::string node_utilizations_json(const State& state);

}  // namespace rota
