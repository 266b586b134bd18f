#include "engine/config/configuration_file.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/objects/decoder.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

struct Manifest {
  const YamlNode* node;
  ConfigMapObject map;
};

void collect_config_maps(const YamlNode& node, std::string_view file, std::vector<Manifest>& found) {
  const std::string& kind = node["kind"].text;
  if (kind == "ConfigMap") {
    found.push_back({&node, std::get<ConfigMapObject>(ObjectDecoder().decode_manifest(Kind::ConfigMap, node, file))});
  } else if (kind.ends_with("List")) {
    for (const YamlNode& item : node["items"].children) collect_config_maps(item, file, found);
  }
}

// The last, as if the manifests were applied in turn.
const Manifest* named(const std::vector<Manifest>& manifests, std::string_view name) {
  const Manifest* last = nullptr;
  for (const Manifest& each : manifests) {
    if (each.map.meta.name == name) last = &each;
  }
  return last;
}

// The key's entry, if it is a literal block, whose lines are those of the file.
const YamlNode* literal_block(const Manifest& manifest, const std::string& key, std::string_view text) {
  const YamlNode* entry = (*manifest.node)["data"].find(key);
  if (entry == nullptr || manifest.map.binary_data.find(key + ".gz")) return nullptr;
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto index = static_cast<std::size_t>(entry->line - 1);
  return index < lines.size() && lines[index].find(": |") != std::string_view::npos ? entry : nullptr;
}

}  // namespace

ConfigReading read_configuration_file(std::string_view text, std::string_view name) {
  const std::vector<YamlNode> documents =
      parse_yaml(text, name, {.max_bytes = kMostConfigBytes, .last_duplicate_wins = true});
  if (documents.empty() || documents.front().find("kind") == nullptr) return read_queues_file(text, name);

  std::vector<Manifest> manifests;
  for (const YamlNode& document : documents) collect_config_maps(document, name, manifests);
  const Manifest* defaults = named(manifests, kDefaultsConfigMap);
  const Manifest* configs = named(manifests, kConfigsConfigMap);
  if (defaults == nullptr && configs == nullptr) {
    if (manifests.size() != 1) {
      throw InputError(fmt::format("{}: it holds no ConfigMap {} or {}", name, kConfigsConfigMap, kDefaultsConfigMap));
    }
    configs = manifests.data();
  }
  ConfigSources sources{defaults != nullptr ? &defaults->map : nullptr, configs != nullptr ? &configs->map : nullptr};
  Labels keys;
  try {
    keys = merge_config_maps(sources.defaults, sources.configs);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }

  const std::string key = queues_key(keys);
  const Manifest* holder = merge_config_maps(nullptr, sources.configs).find(key) ? configs : defaults;
  const YamlNode* block = holder != nullptr ? literal_block(*holder, key, text) : nullptr;
  // Empty lines in front make the messages count lines as the file does.
  const std::string queues = std::string(block != nullptr ? block->line : 0, '\n').append(keys.get(key));
  const std::string queues_name = block != nullptr ? std::string(name) : fmt::format("{}, key {}", name, key);
  sources.file_name = &queues_name;
  sources.file_text = &queues;
  return read_configuration(sources);
}

}  // namespace rota
