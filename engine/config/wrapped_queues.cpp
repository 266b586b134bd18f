#include "engine/config/wrapped_queues.h"

#include <fmt/core.h>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/decoder.h"
#include "engine/objects/text.h"
#include "engine/objects/yaml_spaces.h"

namespace rota {
namespace {

constexpr std::string_view kHelmDefaults = "yunikornDefaults";
// Where YuniKorn's chart had the queues before that.
constexpr std::string_view kOlderHelmQueues = "configuration";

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

bool has_key(const YamlNode& map, std::string_view key) {
  return std::ranges::count(map.children, key, &YamlNode::key) > 0;
}

// The chart's values may be nested, as those of a subchart or of a HelmRelease are.
void collect_helm_values(const YamlNode& node, std::vector<const YamlNode*>& found) {
  if (has_key(node, kHelmDefaults) || node[kOlderHelmQueues].text.find("partitions") != std::string::npos) {
    found.push_back(&node);
    return;
  }
  for (const YamlNode& child : node.children) collect_helm_values(child, found);
}

bool is_config_data(const YamlNode& map) {
  return std::ranges::any_of(map.children, [](const YamlNode& entry) { return entry.key.ends_with(".yaml"); });
}

class Unwrapper {
 public:
  Unwrapper(std::string_view text, std::string_view name) : text_(text), name_(name) {}

  std::optional<WrappedQueues> unwrap(const std::vector<YamlNode>& documents) const {
    const YamlNode& first = documents.front();
    if (is_config_data(first)) return from_bare_data(first);
    std::vector<Manifest> manifests;
    std::vector<const YamlNode*> values;
    for (const YamlNode& document : documents) {
      collect_config_maps(document, name_, manifests);
      collect_helm_values(document, values);
    }
    if (!manifests.empty()) return from_manifests(manifests);
    if (values.size() > 1) {
      fail_at(name_, values[1]->line, fmt::format("the chart's values are also on line {}", values[0]->line));
    }
    if (!values.empty()) return from_helm_values(*values.front());
    if (first.find("kind") != nullptr) fail_for_lack_of_config_maps();
    if (is_config_data(first["data"])) return from_bare_data(first["data"]);
    return std::nullopt;
  }

 private:
  [[noreturn]] void fail_for_lack_of_config_maps() const {
    throw InputError(fmt::format("{}: it holds no ConfigMap {} or {}", name_, kConfigsConfigMap, kDefaultsConfigMap));
  }

  WrappedQueues from_manifests(const std::vector<Manifest>& manifests) const {
    const Manifest* defaults = named(manifests, kDefaultsConfigMap);
    const Manifest* configs = named(manifests, kConfigsConfigMap);
    if (defaults == nullptr && configs == nullptr) {
      if (manifests.size() != 1) fail_for_lack_of_config_maps();
      configs = manifests.data();
    }
    const Labels winning = keys_of(configs);
    Labels keys = keys_of(defaults).merged_with(winning);
    const std::string key = queues_key(keys);
    const Manifest* holder = winning.find(key) ? configs : defaults;
    const bool is_plain = holder != nullptr && !holder->map.binary_data.find(key + ".gz");
    return wrapped(std::move(keys), is_plain ? (*holder->node)["data"].find(key) : nullptr);
  }

  Labels keys_of(const Manifest* manifest) const {
    try {
      return merge_config_maps(nullptr, manifest != nullptr ? &manifest->map : nullptr);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name_, error.what()));
    }
  }

  WrappedQueues from_helm_values(const YamlNode& values) const {
    YamlNode data = values[kHelmDefaults];
    if (!data.is_null() && !data.is_map()) {
      fail_at(name_, data.line, fmt::format("{} must be a map, with a key such as queues.yaml", kHelmDefaults));
    }
    const YamlNode* older = values.find(kOlderHelmQueues);
    if (older != nullptr && !has_key(data, queues_key({}))) data.set(queues_key({}), *older);
    return from_data(data);
  }

  // Only the key of the queues shows that this is Rota's at all.
  WrappedQueues from_bare_data(const YamlNode& data) const {
    WrappedQueues found = from_data(data);
    const std::string key = queues_key(found.keys);
    if (!found.keys.find(key)) fail_at(name_, data.line, fmt::format("there is no key {}", key));
    return found;
  }

  WrappedQueues from_data(const YamlNode& data) const {
    std::vector<Label> entries;
    entries.reserve(data.children.size());
    for (const YamlNode& entry : data.children) entries.push_back({entry.key, entry.text});
    Labels keys(std::move(entries));
    const std::string key = queues_key(keys);
    const YamlNode* entry = data.find(key);
    if (entry != nullptr && !entry->is_scalar()) {
      fail_at(name_, entry->line, fmt::format("{} must be text, as in a ConfigMap: put '|' after its colon", key));
    }
    // The default queues would apply, which is not what is meant.
    if (const auto stray = std::ranges::find(data.children, "partitions", &YamlNode::key);
        stray != data.children.end()) {
      fail_at(name_, stray->line, fmt::format("partitions must be indented under '{}: |'", key));
    }
    return wrapped(std::move(keys), entry);
  }

  // `entry` holds the queues, if it is not null.
  WrappedQueues wrapped(Labels keys, const YamlNode* entry) const {
    const std::string key = queues_key(keys);
    QueuesText queues{std::string(keys.get(key)), fmt::format("{}, key {}", name_, key)};
    if (entry != nullptr && is_literal_block(*entry)) {
      queues.name = name_;
      queues.lines_before = entry->line;
    }
    return {std::move(keys), std::move(queues)};
  }

  // Only then are its lines those of the file.
  bool is_literal_block(const YamlNode& entry) const {
    const std::vector<std::string_view> lines = split(text_, '\n');
    const auto index = static_cast<std::size_t>(entry.line - 1);
    if (index >= lines.size()) return false;
    const std::string_view content = trimmed(lines[index].substr(0, lines[index].find(" #")));
    return content.substr(content.find_last_of(" \t") + 1).starts_with('|');
  }

  std::string_view text_;
  std::string_view name_;
};

}  // namespace

std::optional<WrappedQueues> unwrap_queues(std::string_view text, std::string_view name) {
  const std::vector<YamlNode> documents =
      parse_yaml(text, name, {.max_bytes = kMostConfigBytes, .last_duplicate_wins = true});
  if (documents.empty()) return std::nullopt;
  if (has_key(documents.front(), "partitions") && !is_config_data(documents.front())) return std::nullopt;
  refuse_false_spaces_in_keys(documents, text, name);
  return naming_false_space(documents, text, [&] { return Unwrapper(text, name).unwrap(documents); });
}

}  // namespace rota
