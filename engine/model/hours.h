#pragma once

#include <string_view>

#include "engine/model/resources.h"
#include "engine/model/time.h"

// Usage is kept as amounts times milliseconds, and people count it in hours.

namespace rota {

// How many of Rota's units of a resource make one that people count: a core, a GiB, or one of anything else.
Amount counted_unit(std::string_view resource);

// That unit, held for an hour.
inline Amount one_hour_of(std::string_view resource) {
  return counted_unit(resource) * Duration(std::chrono::hours(1)).count();
}

inline double in_hours(std::string_view resource, Amount milliseconds) {
  return static_cast<double>(milliseconds) / static_cast<double>(one_hour_of(resource));
}

}  // namespace rota
