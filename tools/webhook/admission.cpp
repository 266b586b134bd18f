#include "tools/webhook/admission.h"

#include <fmt/core.h>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/names.h"
#include "engine/objects/text.h"
#include "tools/kubernetes/actor_stamp.h"

namespace rota {
namespace {

// The API server passes on only a few thousand characters of them.
constexpr std::size_t kMostWarnings = 15;

Labels with(const Labels& entries, std::string_view key, std::string_view value) {
  return entries.merged_with({{std::string(key), std::string(value)}});
}

bool is_the_schedulers_own(const Metadata& pod) { return pod.labels.get("app") == "yunikorn"; }

bool is_critical_and_not_for_us(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  return std::ranges::count(kSystemPriorityClasses, request.priority_class) > 0 &&
         request.scheduler_name != policy.scheduler_name();
}

// Rota's own volume or network may wait for such a pod. Anyone can write an owner, so only a controller's counts.
bool is_system_daemon(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  const std::string& user = request.requester.user;
  return request.owned_by_daemon_set && is_critical_and_not_for_us(request, policy) &&
         (user == "system:kube-controller-manager" || policy.settings().system_users.matches(user));
}

// Whether a template's pods would pass for system daemons. The registration keeps an administrator's from coming here.
bool poses_as_system_daemon(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  return request.kind == "DaemonSet" && request.pod_changed && is_critical_and_not_for_us(request, policy) &&
         policy.processes(request.name_space);
}

// Whether the pod's user is recorded and guarded.
bool is_tracked(const Metadata& pod, const std::string& name_space, const AdmissionPolicy& policy) {
  return policy.processes(name_space) && (policy.labels(name_space) || !stated_app_id({.labels = pod.labels}).empty());
}

bool may_name_anyone(const UserInfo& requester, const AdmissionSettings& settings) {
  return (settings.trust_controllers && settings.system_users.matches(requester.user)) ||
         settings.external_users.matches(requester.user) ||
         std::ranges::any_of(requester.groups,
                             [&](const std::string& group) { return settings.external_groups.matches(group); });
}

// Empty if the pod may carry the user that it names, or names none.
std::string check_user(const AdmissionRequest& request, const AdmissionSettings& settings) {
  const std::optional<std::string_view> claimed = request.pod.annotations.find(keys::kUserInfo);
  if (!claimed || settings.bypass_auth) return "";
  if (!may_name_anyone(request.requester, settings)) {
    return fmt::format("the user {} is not allowed to set the annotation {}; leave it out, and it is filled in",
                       in_quotes(request.requester.user), keys::kUserInfo);
  }
  if (parse_user_info(*claimed)) return "";
  return fmt::format(R"(the annotation {} must be JSON like {{"user": "ana", "groups": ["dev"]}})", keys::kUserInfo);
}

bool names_the_requester(const AdmissionRequest& request) {
  const UserInfo& requester = request.requester;
  const std::optional<UserInfo> claimed = parse_user_info(request.pod.annotations.get(keys::kUserInfo));
  return claimed && claimed->user == requester.user &&
         std::ranges::all_of(claimed->groups,
                             [&](const std::string& group) { return std::ranges::count(requester.groups, group) > 0; });
}

Labels annotations_with_user(const AdmissionRequest& request, const AdmissionSettings& settings) {
  const Labels& annotations = request.pod.annotations;
  if (settings.bypass_auth || annotations.find(keys::kUserInfo)) return annotations;
  return with(annotations, keys::kUserInfo, json_object([&](JsonWriter& json) {
                json.field("user", request.requester.user).key("groups").array(request.requester.groups);
              }));
}

void label(Metadata& pod, const AdmissionRequest& request, const AdmissionPolicy& policy) {
  if (stated_app_id(pod).empty()) {
    const std::string id = generated_app_id(request.name_space, policy.settings().unique_app_ids);
    // An id that was cut after a dash is no label value, and would have the pod refused.
    Labels& holder = is_label_value(id) ? pod.labels : pod.annotations;
    holder = with(holder, keys::kAppId, id);
  }
  for (const auto& [key, old_key] :
       {std::pair(keys::kAppId, keys::kOldAppId), std::pair(keys::kQueue, keys::kOldQueue)}) {
    if (!pod.labels.get(key).empty()) pod.labels = with(pod.labels, old_key, pod.labels.get(key));
  }
  if (!allows_preemption(pod)) {
    pod.annotations =
        with(pod.annotations, keys::kAllowPreemption, policy.spares(request.priority_class) ? "false" : "true");
  }
}

std::optional<Labels> if_changed(const Labels& before, const Labels& after) {
  return before == after ? std::nullopt : std::optional(after);
}

AdmissionVerdict create_pod(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  if (std::string refusal = check_user(request, policy.settings()); !refusal.empty())
    return {.refusal = std::move(refusal)};
  if (is_the_schedulers_own(request.pod) || is_system_daemon(request, policy) || !policy.processes(request.name_space))
    return {};
  Metadata pod{.labels = request.pod.labels, .annotations = annotations_with_user(request, policy.settings())};
  if (policy.labels(request.name_space)) label(pod, request, policy);
  return {.labels = if_changed(request.pod.labels, pod.labels),
          .annotations = if_changed(request.pod.annotations, pod.annotations),
          .scheduler_name = policy.scheduler_name()};
}

AdmissionVerdict create_workload(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  if (!is_tracked(request.pod, request.name_space, policy)) return {};
  return {.refusal = check_user(request, policy.settings()),
          .annotations = if_changed(request.pod.annotations, annotations_with_user(request, policy.settings()))};
}

AdmissionVerdict update(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  if (request.pod.annotations.find(keys::kUserInfo) == request.old_pod.annotations.find(keys::kUserInfo)) return {};
  // Both sides count, or the same update could change the labels that exempt it.
  if (!is_tracked(request.pod, request.name_space, policy) && !is_tracked(request.old_pod, request.name_space, policy))
    return {};
  if (request.kind != "Pod")
    return {.refusal = names_the_requester(request) ? "" : check_user(request, policy.settings())};
  if (is_the_schedulers_own(request.pod) && is_the_schedulers_own(request.old_pod)) return {};
  return {.refusal = fmt::format("a pod's annotation {} cannot be added, changed or removed", keys::kUserInfo)};
}

}  // namespace

AdmissionVerdict admit_workload(const AdmissionRequest& request, const AdmissionPolicy& policy) {
  // Its template must stay equal to its Deployment's, or the controller would make another.
  if (request.kind == "ReplicaSet" && policy.settings().system_users.matches(request.requester.user)) return {};
  if (!is_one_of(request.operation, {"CREATE", "UPDATE"})) return {};
  const auto create = request.kind == "Pod" ? create_pod : create_workload;
  AdmissionVerdict verdict = request.operation == "CREATE" ? create(request, policy) : update(request, policy);
  if (verdict.refusal.empty() && poses_as_system_daemon(request, policy)) {
    verdict.scheduler_name = policy.scheduler_name();
    verdict.warnings.push_back(
        fmt::format("this DaemonSet's pods go to the scheduler {}, since you may not create DaemonSets in kube-system",
                    policy.scheduler_name()));
  }
  return verdict;
}

AdmissionVerdict admit_config_map(const ConfigMapObject& map, const AdmissionPolicy& policy) {
  const std::string& name = map.meta.name;
  if (map.meta.name_space != policy.home_namespace() || !is_one_of(name, {kDefaultsConfigMap, kConfigsConfigMap}))
    return {};
  const auto as_it_will_be = [&](std::string_view each) { return each == name ? &map : policy.config_map(each); };
  try {
    ConfigReading reading = read_configuration({as_it_will_be(kDefaultsConfigMap), as_it_will_be(kConfigsConfigMap)});
    read_admission_settings(reading.config.extra, reading.warnings);
    if (reading.warnings.size() > kMostWarnings) {
      reading.warnings.resize(kMostWarnings);
      reading.warnings.emplace_back("there are more warnings, which 'rota check-config' lists");
    }
    return {.warnings = std::move(reading.warnings)};
  } catch (const InputError& error) {
    return {.refusal = error.what()};
  }
}

std::optional<std::string> stamp_for(const ConfigMapObject* before, const ConfigMapObject& after, std::string_view user,
                                     const AdmissionPolicy& policy) {
  if (before == nullptr || before->data != after.data || before->binary_data != after.binary_data) {
    return actor_stamp(user, before, after, policy.bundle());
  }
  const std::optional<std::string_view> earlier = before->meta.annotations.find(keys::kChangedBy);
  return earlier ? std::optional(std::string(*earlier)) : std::nullopt;
}

}  // namespace rota
