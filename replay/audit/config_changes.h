#pragma once

#include <string>
#include <vector>

#include "engine/model/configuration.h"

namespace rota::audit {

// What differs, a short sentence each: "root.etl: max 4 vcore -> 8 vcore".
std::vector<std::string> config_changes(const Configuration& before, const Configuration& after);

// The same for one queue, without its path.
std::vector<std::string> queue_changes(const QueueConfig& before, const QueueConfig& after);

}  // namespace rota::audit
