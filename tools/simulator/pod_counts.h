#pragma once

#include <cstdint>

#include "tools/simulator/manifest.h"

namespace rota::simulated {

std::int64_t pods_at_once(const JobManifest& job);

// How many pods a manifest asks for at once, and in all if none fails. Each Job counts as at least one.
std::int64_t first_pods_in(const Manifest& manifest);
std::int64_t all_pods_in(const Manifest& manifest);

}  // namespace rota::simulated
