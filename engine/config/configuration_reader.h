#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/config/wrapped_queues.h"
#include "engine/model/configuration.h"
#include "engine/model/objects.h"

namespace rota {

inline constexpr std::string_view kDefaultsConfigMap = "yunikorn-defaults";
inline constexpr std::string_view kConfigsConfigMap = "yunikorn-configs";

// The most that a queues.yaml, or a ConfigMap's archives once unpacked, may hold.
inline constexpr std::size_t kMostConfigBytes = std::size_t{16} << 20U;

// Each may be null. The file replaces only the queues, which it may wrap.
struct ConfigSources {
  const ConfigMapObject* defaults = nullptr;
  const ConfigMapObject* configs = nullptr;
  const std::string* file_name = nullptr;
  const std::string* file_text = nullptr;
  bool file_needs_queues = false;  // One that has none is invalid, and does not stand for the default queues.
};

struct ConfigReading {
  Configuration config;
  std::vector<std::string> warnings;  // One for each setting that is accepted but not obeyed.
};

// Throws InputError, naming the line, the queue and the cause, if the configuration is invalid.
ConfigReading read_configuration(const ConfigSources& sources);

// The same for a bare queues.yaml, which messages call `name`. An empty text is the default configuration.
ConfigReading read_queues_file(std::string_view text, std::string_view name = "queues.yaml");

// The same for queues and the keys beside them.
ConfigReading read_wrapped_queues(const WrappedQueues& wrapped);

// The keys of both ConfigMaps, unpacked, with those of `configs` winning. Throws InputError for a broken archive.
Labels merge_config_maps(const ConfigMapObject* defaults, const ConfigMapObject* configs);

// Which of the merged keys holds the queues.
std::string queues_key(const Labels& keys);

}  // namespace rota
