#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/model/labels.h"

namespace rota {

// The text of a queues.yaml, and how messages point into it.
struct QueuesText {
  std::string text;
  std::string name;
  int lines_before = 0;  // In the file of that name.
};

struct WrappedQueues {
  Labels keys;  // All that the ConfigMaps would hold.
  QueuesText queues;
};

// Finds the queues in a file that keeps them under a key: Helm values, a ConfigMap's data alone, or manifests of
// yunikorn-defaults, yunikorn-configs or both; a lone ConfigMap may have any name. Unset for any other file. Throws
// InputError, naming the file.
std::optional<WrappedQueues> unwrap_queues(std::string_view text, std::string_view name);

}  // namespace rota
