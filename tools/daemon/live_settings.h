#pragma once

#include <spdlog/common.h>

#include <string>
#include <vector>

#include "engine/model/labels.h"
#include "tools/kubernetes/write_queue.h"

namespace rota {

// The keys of the ConfigMaps that the daemon obeys, and the engine does not.
struct LiveSettings {
  spdlog::level::level_enum log_level = spdlog::level::info;
  RateLimit rate;
  std::vector<std::string> warnings;  // One for each value that was ignored.
};

LiveSettings read_live_settings(const Labels& keys);

}  // namespace rota
