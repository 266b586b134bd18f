#pragma once

#include <string>
#include <string_view>

#include "engine/model/configuration.h"

namespace rota {

// The queues.yaml as it was written, with its checksum and the other settings. JSON has YuniKorn's CamelCase keys.
std::string config_json(const Configuration& config);
std::string config_yaml(const Configuration& config);

// {"allowed", "reason"} for the text of a queues.yaml.
std::string config_verdict_json(std::string_view text);

}  // namespace rota
