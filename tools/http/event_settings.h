#pragma once

#include <cstdint>

#include "engine/model/configuration.h"

namespace rota {

// The ConfigMaps' `event.*` settings.
struct EventSettings {
  bool enabled = true;
  std::uint64_t capacity = 100'000;
  std::uint64_t batch_size = 10'000;
  std::uint64_t max_streams = 100;
  std::uint64_t max_streams_per_host = 15;
};

// One that is malformed keeps its default.
EventSettings event_settings_of(const Configuration& config);

}  // namespace rota
