#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rota::simulated {

// The value of a PriorityClass that every cluster has.
inline std::optional<std::int32_t> built_in_priority(std::string_view name) {
  if (name == "system-cluster-critical") return 2'000'000'000;
  if (name == "system-node-critical") return 2'000'001'000;
  return std::nullopt;
}

}  // namespace rota::simulated
