#pragma once

#include <optional>
#include <string_view>

#include "engine/model/queue_config.h"

// The values of `rota.fairshare.*` and `rota.budget*`. Each reader gives nothing for one that is unusable.

namespace rota {

// "nvidia.com/gpu=1000,vcore=0.5" as amounts times milliseconds.
std::optional<Resources> parse_budget(std::string_view text);
// "vcore,nvidia.com/gpu".
std::optional<std::vector<std::string>> parse_resource_names(std::string_view text);
// In either of those, the first that Kubernetes lets no pod ask for, such as "gpu".
std::optional<std::string_view> find_unreal_resource(std::string_view text);
// "80" or "92.5%" in hundredths of a percent, up to 100%.
std::optional<std::int32_t> parse_percent(std::string_view text);

}  // namespace rota
