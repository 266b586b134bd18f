#pragma once

#include <string>

#include "engine/projector/state.h"

namespace rota {

std::string node_json(const State& state, const Node& node);
// By name, with only their amounts.
std::string brief_nodes_json(const State& state);
std::string node_utilizations_json(const State& state);

}  // namespace rota
