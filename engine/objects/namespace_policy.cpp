#include "engine/objects/namespace_policy.h"

#include <algorithm>

#include "engine/objects/metadata_keys.h"
#include "engine/objects/names.h"
#include "engine/objects/quantity.h"
#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

// Empty if any quantity is malformed or negative, or if all are zero.
Resources usable_limit(const Labels& quantities) {
  Resources limit;
  bool positive = false;
  for (const Label& each : quantities) {
    const std::optional<std::int64_t> amount = parse_amount(each.key, each.value);
    if (!amount || *amount < 0) return {};
    positive = positive || *amount > 0;
    limit.set(resource_name(each.key), *amount);
  }
  return positive ? limit : Resources();
}

Resources limit_in_json(std::string_view json) {
  if (json.empty()) return {};
  try {
    return usable_limit(JsonParser().parse(json).text_map());
  } catch (const InputError&) {
    return {};
  }
}

Resources namespace_max(const Labels& annotations) {
  if (const std::string_view json = annotations.get(keys::kNamespaceQuota); !json.empty()) return limit_in_json(json);
  std::vector<Label> quantities;
  for (const auto& [name, key] :
       {std::pair("cpu", keys::kNamespaceMaxCpu), std::pair("memory", keys::kNamespaceMaxMemory)}) {
    if (!annotations.get(key).empty()) quantities.push_back({name, std::string(annotations.get(key))});
  }
  return usable_limit(Labels(std::move(quantities)));
}

}  // namespace

NamespacePolicy policy_of(const NamespaceObject& name_space) {
  const Labels& annotations = name_space.meta.annotations;
  const std::int64_t most_apps = parse_integer<std::int64_t>(annotations.get(keys::kNamespaceMaxApps)).value_or(0);
  QueueQuota quota{.max = namespace_max(annotations),
                   .guaranteed = limit_in_json(annotations.get(keys::kNamespaceGuaranteed)),
                   .max_applications = std::max<std::int64_t>(most_apps, 0)};
  NamespacePolicy policy{.parent_queue = std::string(annotations.get(keys::kParentQueue))};
  if (quota != QueueQuota{}) policy.quota = Shared(std::move(quota));
  return policy;
}

}  // namespace rota
