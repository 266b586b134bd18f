#pragma once

#include <string>

#include "engine/projector/state.h"

namespace rota {

// Of a node with these labels, of which `key` names it.
inline std::string_view instance_type_of(const Labels& node, std::string_view key) {
  const std::string_view type = node.get(key);
  return type.empty() ? "UNKNOWN" : type;
}

// Resource-seconds of the application's pods that have left their node, over all instance types, rounded down once.
Resources resource_seconds(const App& app, UsageKind kind);
Resources resource_seconds(const UsageEntry& entry);

// YuniKorn's "YK_APP_SUMMARY: {...}", for an application that started and has finished.
std::string summary_line(const App& app, std::string_view cluster_id);

}  // namespace rota
