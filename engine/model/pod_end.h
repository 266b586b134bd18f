#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rota {

// What the cluster says of why a pod ended, or is made to. Its messages are never kept, since they may hold secrets.
struct PodEnd {
  std::string reason;  // A short identifier, such as OOMKilled. Empty if there is only an exit code.
  std::optional<std::int32_t> exit_code;
  bool operator==(const PodEnd&) const = default;
};

}  // namespace rota
