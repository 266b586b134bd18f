#include "engine/config/configuration_reader.h"

#include <fmt/core.h>

#include "engine/config/partition_parts.h"
#include "engine/config/settings.h"
#include "engine/objects/text.h"
#include "engine/objects/yaml_spaces.h"

namespace rota {
namespace {

constexpr std::string_view kPolicyGroup = "service.policyGroup";
constexpr std::string_view kDefaultPartition = "default";
constexpr std::string_view kDefaultQueues = R"(partitions:
  - name: default
    placementrules:
      - name: tag
        value: namespace
        create: true
    queues:
      - name: root
        submitacl: '*'
)";

void read_node_order(const Section& policy, Partition& partition) {
  policy.allow_keys({"type", "resourceweights"});
  const std::string& type = policy["type"].text();
  if (!is_one_of(type, {"", "fair", "binpacking"})) {
    policy["type"].fail(fmt::format("the type of nodesortpolicy is fair or binpacking, not {}", in_quotes(type)));
  }
  partition.node_order = type == "binpacking" ? NodeOrder::Binpacking : NodeOrder::Fair;
  for (const Section& weight : policy["resourceweights"].entries()) {
    if (weight.number() < 0) weight.fail(fmt::format("the weight of {} is negative", in_quotes(weight.key())));
    weight.warn_of_cpu();
    partition.node_weights.push_back({weight.key(), weight.number()});
  }
  if (partition.node_weights.empty()) partition.node_weights = {{std::string(kMemory), 1}, {std::string(kVcore), 1}};
  std::ranges::sort(partition.node_weights, {}, &ResourceWeight::resource);
}

Partition read_partition(const Section& section) {
  section.allow_keys(
      {"name", "queues", "placementrules", "limits", "preemption", "nodesortpolicy", "usergroupresolver"});
  ConfiguredQueues tree = read_queue_tree(section);
  const Section preemption = section["preemption"];
  preemption.allow_keys({"enabled", "quotapreemptionenabled"});
  Partition partition{.rules = read_placement_rules(section["placementrules"], tree),
                      .preemption = preemption["enabled"].boolean(true),
                      .quota_preemption = preemption["quotapreemptionenabled"].boolean()};
  partition.queues = std::move(tree.queues);
  read_node_order(section["nodesortpolicy"], partition);
  const Section resolver = section["usergroupresolver"];
  resolver.allow_keys({"type"});
  if (!resolver["type"].text().empty()) {
    resolver.warn("usergroupresolver has no effect in Rota, which takes groups from the pod's user.info annotation");
  }
  return partition;
}

// Unset if the file lists none at all.
std::optional<Partition> read_default_partition(const Section& file) {
  file.allow_keys({"partitions", "checksum"});
  std::optional<Partition> found;
  std::set<std::string> names;
  for (const Section& item : file["partitions"].items()) {
    const std::string& written = item["name"].text();
    const std::string name = lower_case(written.empty() ? kDefaultPartition : written);
    const Section section = item.about("partition " + in_quotes(name));
    if (!names.insert(name).second) section.fail("another partition has the same name, letter case aside");
    Partition partition = read_partition(section);
    if (name == kDefaultPartition) {
      found = std::move(partition);
    } else {
      section.warn("it has no effect, since only the partition 'default' gets pods");
    }
  }
  if (!found && !names.empty()) file["partitions"].fail("no partition is named 'default', so none would get pods");
  return found;
}

ConfigReading read_queues(const QueuesText& queues, bool needs_queues) {
  const std::string& name = queues.name;
  const auto without_queues = [&](std::string_view sign) -> ConfigReading {
    if (needs_queues) throw InputError(fmt::format("{}: {}, and so would remove every queue", name, sign));
    return {read_queues_file(kDefaultQueues).config, {fmt::format("{}: {}, so the default queues apply", name, sign)}};
  };
  // Empty lines in front make the messages count lines as the file does.
  const std::string text = std::string(queues.lines_before, '\n') + queues.text;
  const std::vector<YamlNode> documents = parse_yaml(text, name, {.max_bytes = kMostConfigBytes});
  if (documents.empty()) return without_queues("it is empty");
  std::vector<std::string> warnings;
  std::optional<Partition> partition = naming_false_space(
      documents, text, [&] { return read_default_partition(Section(documents.front(), name, warnings)); });
  if (const auto hint = false_space_among(documents, text)) warnings.push_back(fmt::format("{}: {}", name, *hint));
  if (documents.size() > 1) Section(documents[1], name, warnings).warn("documents after the first have no effect");
  if (!partition) return without_queues("it has no partition");
  // The text is logged and served as UTF-8, and only UTF-16 can hold a zero byte here.
  const bool is_utf16 = text.find('\0') != std::string_view::npos;
  return {{.text = is_utf16 ? to_json(documents.front()) : queues.text, .partition = std::move(*partition)},
          std::move(warnings)};
}

ConfigReading read_only_queues(const std::string& text, const std::string& name, bool needs_queues) {
  const std::optional<WrappedQueues> wrapped = unwrap_queues(text, name);
  if (!wrapped) return read_queues({text, name}, needs_queues);
  ConfigReading reading = read_queues(wrapped->queues, needs_queues);
  for (const Label& entry : wrapped->keys) {
    if (entry.key == queues_key(wrapped->keys) || entry.key == kPolicyGroup) continue;
    reading.warnings.push_back(
        fmt::format("{}: {} has no effect here, since this file gives only the queues", name, in_quotes(entry.key)));
  }
  return reading;
}

ConfigReading with_settings(ConfigReading reading, const Labels& keys) {
  const std::string key = queues_key(keys);
  std::vector<Label> extra;
  std::ranges::copy_if(keys, std::back_inserter(extra), [&](const Label& entry) { return entry.key != key; });
  reading.config.extra = Labels(std::move(extra));
  reading.config.settings = read_settings(reading.config.extra, reading.warnings);
  return reading;
}

}  // namespace

ConfigReading read_queues_file(std::string_view text, std::string_view name) {
  return read_queues({std::string(text), std::string(name)}, /*needs_queues=*/false);
}

std::string queues_key(const Labels& keys) {
  const std::string_view group = keys.get(kPolicyGroup);
  return fmt::format("{}.yaml", group.empty() ? "queues" : group);
}

ConfigReading read_wrapped_queues(const WrappedQueues& wrapped) {
  return with_settings(read_queues(wrapped.queues, /*needs_queues=*/false), wrapped.keys);
}

ConfigReading read_configuration(const ConfigSources& sources) {
  const Labels keys = merge_config_maps(sources.defaults, sources.configs);
  const std::string key = queues_key(keys);
  if (sources.file_text == nullptr) {
    return with_settings(read_queues_file(keys.get(key).empty() ? kDefaultQueues : keys.get(key), key), keys);
  }
  const std::string& name = sources.file_name != nullptr ? *sources.file_name : key;
  return with_settings(read_only_queues(*sources.file_text, name, sources.file_needs_queues), keys);
}

}  // namespace rota
