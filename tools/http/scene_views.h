#pragma once

#include <string>
#include <string_view>

#include "tools/http/scene.h"

// The views that need more than a state.

namespace rota {

std::string_view rota_version();

std::string clusters_json(const Scene& scene);
std::string state_dump_json(const Scene& scene);
// The counts, their history and the partition from one state, so that they agree.
std::string overview_json(const Scene& scene);

}  // namespace rota
