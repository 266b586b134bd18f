#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/model/enum_names.h"

namespace rota {

// The webhook names the user whom the API server authenticated. A field manager is whatever a client calls itself.
enum class ActorSource : std::uint8_t { Unknown, Webhook, FieldManager };
template <>
inline constexpr auto kNames<ActorSource> = names("Unknown", "Webhook", "FieldManager");

// A ConfigMap as it was read, by which its next change is told from an earlier one.
struct ConfigMapMark {
  std::string name;
  std::string version;  // The resourceVersion.
  std::string digest;   // Of its data.
  std::string change_cause;
  bool operator==(const ConfigMapMark&) const = default;
};

// Who changed the configuration, and why.
struct ConfigOrigin {
  std::string actor;
  ActorSource source = ActorSource::Unknown;
  std::string change_cause;
  std::vector<ConfigMapMark> maps;  // Those that exist.
  bool operator==(const ConfigOrigin&) const = default;
};

}  // namespace rota
