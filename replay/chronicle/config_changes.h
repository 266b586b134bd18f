#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// What differs, a short sentence each: "root.etl: max 4 vcore -> 8 vcore".
std::vector<std::string> config_changes(const Configuration& before, const Configuration& after);

// The same for the queues of one subtree.
std::vector<std::string> changes_under(std::string_view top, const Configuration& before, const Configuration& after);

// The same for one queue, without its path.
std::vector<std::string> queue_changes(const QueueConfig& before, const QueueConfig& after);

// Whether the event adds, removes or changes this queue or one below it. `state` is the one just before it.
bool changes_queues_under(std::string_view path, const State& state, const Event& event);

}  // namespace rota
