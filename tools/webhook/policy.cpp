#include "tools/webhook/policy.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/pod_metadata.h"
#include "engine/objects/text.h"

namespace rota {

PatternList::PatternList(std::string_view text) {
  for (const std::string_view piece : split(text, ',')) {
    const std::string pattern(trimmed(piece));
    if (pattern.empty()) continue;
    patterns_.push_back(std::make_shared<const RE2>(pattern, RE2::Quiet));
    if (!patterns_.back()->ok()) throw InputError(in_quotes(pattern) + " is no regular expression");
  }
}

bool PatternList::matches(std::string_view text) const {
  const re2::StringPiece piece(text.data(), text.size());
  return std::ranges::any_of(patterns_, [&](const auto& pattern) { return RE2::PartialMatch(piece, *pattern); });
}

AdmissionSettings read_admission_settings(const Labels& keys, std::vector<std::string>& warnings) {
  const auto full_name = [](std::string_view name) { return fmt::format("admissionController.{}", name); };
  const auto warn = [&](std::string_view name, std::string_view cause) {
    warnings.push_back(fmt::format("the default of {} applies, since {}", full_name(name), cause));
  };
  const auto list = [&](std::string_view name, std::string_view fallback = "") {
    try {
      return PatternList(keys.find(full_name(name)).value_or(fallback));
    } catch (const InputError& error) {
      warn(name, error.what());
      return PatternList(fallback);
    }
  };
  const auto flag = [&](std::string_view name, bool fallback) {
    const std::string_view text = keys.get(full_name(name));
    if (!text.empty() && !parse_boolean(text)) warn(name, in_quotes(text) + " is neither true nor false");
    return parse_boolean(text).value_or(fallback);
  };
  const std::string_view service = keys.get(full_name("webHook.amServiceName"));
  const bool usable = !service.empty() && service.size() <= 63 && is_made_of(service, "-");
  if (!usable && !service.empty()) warn("webHook.amServiceName", in_quotes(service) + " is no name of a Service");
  return {.process_namespaces = list("filtering.processNamespaces"),
          .bypass_namespaces = list("filtering.bypassNamespaces", "^kube-system$"),
          .label_namespaces = list("filtering.labelNamespaces"),
          .no_label_namespaces = list("filtering.noLabelNamespaces"),
          .unique_app_ids = flag("filtering.generateUniqueAppId", false),
          .bypass_auth = flag("accessControl.bypassAuth", false),
          .trust_controllers = flag("accessControl.trustControllers", true),
          .system_users = list("accessControl.systemUsers", "^system:serviceaccount:kube-system:"),
          .external_users = list("accessControl.externalUsers"),
          .external_groups = list("accessControl.externalGroups"),
          .service = std::string(usable ? service : "yunikorn-admission-controller-service")};
}

AdmissionPolicy::AdmissionPolicy(std::string scheduler_name, std::string home_namespace)
    : scheduler_name_(std::move(scheduler_name)), home_namespace_(std::move(home_namespace)) {
  std::vector<std::string> none;
  settings_ = read_admission_settings(keys_, none);
}

std::vector<std::string> AdmissionPolicy::take(const Input& input) {
  Kind kind{};
  if (const auto* listed = std::get_if<Listed>(&input)) {
    kind = listed->kind;
    objects_[kind].clear();
    for (const Object& object : listed->objects) objects_[kind].insert_or_assign(metadata_of(object).name, object);
  } else if (const auto* observed = std::get_if<Observed>(&input)) {
    kind = kind_of(observed->object);
    const std::string& name = metadata_of(observed->object).name;
    objects_[kind].erase(name);
    if (!observed->gone) objects_[kind].emplace(name, observed->object);
  }
  return kind == Kind::ConfigMap ? reload_settings() : std::vector<std::string>();
}

std::vector<std::string> AdmissionPolicy::reload_settings() {
  std::vector<std::string> warnings;
  try {
    Labels keys = merge_config_maps(config_map(kDefaultsConfigMap), config_map(kConfigsConfigMap));
    if (keys != keys_) settings_ = read_admission_settings(keys, warnings);
    keys_ = std::move(keys);
  } catch (const InputError& error) {
    warnings.push_back(fmt::format("the settings stay as they were: {}", error.what()));
  }
  return warnings;
}

const Object* AdmissionPolicy::find(Kind kind, std::string_view name) const {
  const auto of_kind = objects_.find(kind);
  if (of_kind == objects_.end()) return nullptr;
  const auto found = of_kind->second.find(name);
  return found == of_kind->second.end() ? nullptr : &found->second;
}

const ConfigMapObject* AdmissionPolicy::config_map(std::string_view name) const {
  return std::get_if<ConfigMapObject>(find(Kind::ConfigMap, name));
}

bool AdmissionPolicy::selects(std::string_view name_space, std::string_view annotation, const PatternList& included,
                              const PatternList& excluded) const {
  if (const Object* object = find(Kind::Namespace, name_space)) {
    if (const auto value = metadata_of(*object).annotations.find(annotation)) return *value == "true";
  }
  return (included.empty() || included.matches(name_space)) && !excluded.matches(name_space);
}

bool AdmissionPolicy::processes(std::string_view name_space) const {
  return selects(name_space, keys::kNamespaceEnabled, settings_.process_namespaces, settings_.bypass_namespaces);
}

bool AdmissionPolicy::labels(std::string_view name_space) const {
  return selects(name_space, keys::kNamespaceGeneratesIds, settings_.label_namespaces, settings_.no_label_namespaces);
}

bool AdmissionPolicy::spares(std::string_view priority_class) const {
  const Object* object = find(Kind::PriorityClass, priority_class);
  return object != nullptr && !allows_preemption(metadata_of(*object)).value_or(true);
}

}  // namespace rota
