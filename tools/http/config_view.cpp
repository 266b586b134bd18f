#include "tools/http/config_view.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/digest.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "engine/objects/yaml.h"
#include "tools/http/yaml_writer.h"

namespace rota {
namespace {

enum class Form : std::uint8_t {
  Text,
  KeptText,  // In JSON even when it is empty.
  Flag,
  Number,
  Texts,
  TextMap,
  NumberMap,
  // From here on, `holds` names the record.
  Record,  // In JSON even when it is empty.
  OptionalRecord,
  Records
};

struct Field {
  std::string_view record;
  std::string_view name;  // As JSON has it. YAML's is its lower case.
  Form form;
  std::string_view holds = {};
};

constexpr Field kFields[] = {
    {"file", "Partitions", Form::Records, "partition"},
    {"file", "Checksum", Form::Text},
    {"file", "Extra", Form::TextMap},
    {"partition", "Name", Form::KeptText},
    {"partition", "Queues", Form::Records, "queue"},
    {"partition", "PlacementRules", Form::Records, "rule"},
    {"partition", "Limits", Form::Records, "limit"},
    {"partition", "Preemption", Form::Record, "preemption"},
    {"partition", "NodeSortPolicy", Form::Record, "sorting"},
    {"partition", "UserGroupResolver", Form::Record, "resolver"},
    {"preemption", "Enabled", Form::Flag},
    {"preemption", "QuotaPreemptionEnabled", Form::Flag},
    {"sorting", "Type", Form::KeptText},
    {"sorting", "ResourceWeights", Form::NumberMap},
    {"resolver", "Type", Form::Text},
    {"queue", "Name", Form::KeptText},
    {"queue", "Parent", Form::Flag},
    {"queue", "Resources", Form::Record, "resources"},
    {"queue", "MaxApplications", Form::Number},
    {"queue", "Properties", Form::TextMap},
    {"queue", "AdminACL", Form::Text},
    {"queue", "SubmitACL", Form::Text},
    {"queue", "ChildTemplate", Form::Record, "template"},
    {"queue", "Queues", Form::Records, "queue"},
    {"queue", "Limits", Form::Records, "limit"},
    {"resources", "Guaranteed", Form::TextMap},
    {"resources", "Max", Form::TextMap},
    {"template", "MaxApplications", Form::Number},
    {"template", "Properties", Form::TextMap},
    {"template", "Resources", Form::Record, "resources"},
    {"limit", "Limit", Form::KeptText},
    {"limit", "Users", Form::Texts},
    {"limit", "Groups", Form::Texts},
    {"limit", "MaxResources", Form::TextMap},
    {"limit", "MaxApplications", Form::Number},
    {"rule", "Name", Form::KeptText},
    {"rule", "Create", Form::Flag},
    {"rule", "Filter", Form::Record, "filter"},
    {"rule", "Parent", Form::OptionalRecord, "rule"},
    {"rule", "Value", Form::Text},
    {"filter", "Type", Form::KeptText},
    {"filter", "Users", Form::Texts},
    {"filter", "Groups", Form::Texts},
};

using Type = YamlNode::Type;

YamlNode text_node(std::string text) { return {.type = Type::String, .text = std::move(text)}; }

YamlNode shown_record(const YamlNode& written, std::string_view record, bool for_json);

// Types each scalar as the grammar does, whatever it looked like in the file.
YamlNode shown_value(const YamlNode& written, const Field& field, bool for_json) {
  if (field.form == Form::Record || field.form == Form::OptionalRecord)
    return shown_record(written, field.holds, for_json);
  if (field.form == Form::Text || field.form == Form::KeptText) return text_node(written.text);
  YamlNode shown = written;
  for (YamlNode& child : shown.children) {
    if (field.form == Form::Records) child = shown_record(child, field.holds, for_json);
    if (field.form == Form::Texts || field.form == Form::TextMap) child.type = Type::String;
  }
  return shown;
}

YamlNode shown_record(const YamlNode& written, std::string_view record, bool for_json) {
  YamlNode shown{.type = Type::Map};
  for (const Field& field : kFields) {
    if (field.record != record) continue;
    const std::string key = lower_case(field.name);
    const YamlNode& value = written[key];
    const bool is_kept = for_json && (field.form == Form::Record || field.form == Form::KeptText);
    if (!is_kept && value.children.empty() && (!value.is_scalar() || value.text.empty())) continue;
    shown.set(for_json ? field.name : key, shown_value(value, field, for_json));
  }
  return shown;
}

// Puts a root above the partition's queues, unless it has one.
void complete_root(YamlNode& partition) {
  const YamlNode& queues = partition["queues"];
  YamlNode root;
  if (queues.children.size() == 1 && lower_case(queues.children.front()["name"].text) == kRootQueue) {
    root = queues.children.front();
  } else {
    root.set("name", text_node(std::string(kRootQueue)));
    root.set("queues", queues);
  }
  root.set("parent", {.type = Type::Boolean, .text = "true"});
  partition.set("queues", {.type = Type::List, .children = {std::move(root)}});
  if (partition["name"].text.empty()) partition.set("name", text_node("default"));
}

YamlNode shown_file(const Configuration& config, bool for_json) {
  const std::vector<YamlNode> documents = parse_yaml(config.text, "queues.yaml");
  YamlNode partitions = documents.empty() ? YamlNode() : documents.front()["partitions"];
  std::ranges::for_each(partitions.children, complete_root);
  YamlNode extra;
  for (const Label& setting : config.extra) extra.set(setting.key, text_node(valid_utf8(setting.value)));
  YamlNode file;
  file.set("partitions", std::move(partitions));
  file.set("checksum", text_node(boost::to_upper_copy(digest_of(config.text))));
  file.set("extra", std::move(extra));
  return shown_record(file, "file", for_json);
}

}  // namespace

std::string config_json(const Configuration& config) { return to_json(shown_file(config, true)); }

std::string config_yaml(const Configuration& config) { return to_yaml(shown_file(config, false)); }

std::string config_verdict_json(std::string_view text) {
  return json_object([text](JsonWriter& json) {
    try {
      const ConfigReading reading = read_queues_file(text);
      json.field("allowed", true).array_if_any("warnings", reading.warnings);
    } catch (const InputError& error) {
      json.field("allowed", false).field("reason", error.what());
    }
  });
}

}  // namespace rota
