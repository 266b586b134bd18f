#include "tools/webhook/review.h"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/base64.h"
#include "engine/objects/decoder.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/text.h"
#include "tools/kubernetes/operator_log.h"
#include "tools/webhook/admission.h"
#include "tools/webhook/json_paths.h"

namespace rota {
namespace {

namespace json = boost::json;

// Where an object of this kind has its pod or pod template. Unset if it has neither.
std::optional<std::string> pod_pointer(const json::value& review) {
  const std::string kind = text_at(review, "/request/kind/kind");
  if (kind == "Pod") return "";
  if (kind == "CronJob") return "/spec/jobTemplate/spec/template";
  if (is_one_of(kind, {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"})) return "/spec/template";
  return std::nullopt;
}

Labels text_map_at(const json::value& review, const std::string& pointer) {
  const json::value* map = value_at(review, pointer);
  if (map == nullptr) return {};
  if (!map->is_object()) throw InputError(pointer + " is no object");
  std::vector<Label> entries;
  for (const auto& entry : map->get_object()) entries.push_back({std::string(entry.key()), text_at(entry.value(), "")});
  return Labels(std::move(entries));
}

const json::value& object_at(const json::value& review, const std::string& pointer) {
  const json::value* object = value_at(review, pointer);
  if (object == nullptr || !object->is_object()) throw InputError(pointer + " is no object");
  return *object;
}

Metadata pod_at(const json::value& review, const std::string& pointer) {
  return {.labels = text_map_at(review, pointer + "/metadata/labels"),
          .annotations = text_map_at(review, pointer + "/metadata/annotations")};
}

std::string namespace_of(const json::value& review) {
  const std::string name_space = text_at(review, "/request/namespace");
  return name_space.empty() ? "default" : name_space;
}

bool is_owned_by_daemon_set(const json::value& review) {
  const json::value* owners = value_at(review, "/request/object/metadata/ownerReferences");
  if (owners == nullptr) return false;
  if (!owners->is_array()) throw InputError("/request/object/metadata/ownerReferences is no array");
  return std::ranges::any_of(owners->get_array(), [](const json::value& owner) {
    return text_at(owner, "/apiVersion") == "apps/v1" && text_at(owner, "/kind") == "DaemonSet";
  });
}

bool has_changed(const json::value& review, const std::string& pointer) {
  const json::value* before = value_at(review, "/request/oldObject" + pointer);
  const json::value* after = value_at(review, "/request/object" + pointer);
  return before == nullptr || after == nullptr || *before != *after;
}

AdmissionRequest read_request(const json::value& review, const std::string& pod) {
  AdmissionRequest request{.kind = text_at(review, "/request/kind/kind"),
                           .operation = text_at(review, "/request/operation"),
                           .name_space = namespace_of(review),
                           .requester = {.user = text_at(review, "/request/userInfo/username")},
                           .pod = pod_at(review, "/request/object" + pod),
                           .old_pod = pod_at(review, "/request/oldObject" + pod),
                           .priority_class = text_at(review, "/request/object" + pod + "/spec/priorityClassName"),
                           .scheduler_name = text_at(review, "/request/object" + pod + "/spec/schedulerName"),
                           .owned_by_daemon_set = is_owned_by_daemon_set(review),
                           .pod_changed = has_changed(review, pod)};
  if (const json::value* groups = value_at(review, "/request/userInfo/groups")) {
    if (!groups->is_array()) throw InputError("/request/userInfo/groups is no array");
    for (const json::value& group : groups->get_array()) request.requester.groups.push_back(text_at(group, ""));
  }
  return request;
}

// Replaces whole maps, which also works where there is none.
json::array patch_for(const AdmissionVerdict& admission, const json::value& object, const std::string& pod) {
  json::array patch;
  const auto add = [&](std::string_view path, json::value value) {
    patch.push_back(json::object{{"op", "add"}, {"path", pod + std::string(path)}, {"value", std::move(value)}});
  };
  const auto add_map = [&](std::string_view path, const std::optional<Labels>& entries) {
    if (!entries) return;
    if (patch.empty() && value_at(object, pod + "/metadata") == nullptr) add("/metadata", json::object());
    json::object map;
    for (const Label& entry : *entries) map[entry.key] = entry.value;
    add(path, std::move(map));
  };
  add_map("/metadata/labels", admission.labels);
  add_map("/metadata/annotations", admission.annotations);
  if (admission.scheduler_name) add("/spec/schedulerName", json::string(*admission.scheduler_name));
  return patch;
}

ConfigMapObject config_map_at(const json::value& review, const std::string& pointer) {
  return std::get<ConfigMapObject>(
      ObjectDecoder().decode(Kind::ConfigMap, json::serialize(object_at(review, pointer))));
}

// Every ConfigMap of the cluster may come here, and only those of one namespace are worth decoding.
bool is_home_config_map(const json::value& review, const AdmissionPolicy& policy) {
  return text_at(review, "/request/kind/kind") == "ConfigMap" && namespace_of(review) == policy.home_namespace();
}

AdmissionVerdict stamp_config_map(const json::value& review, const AdmissionPolicy& policy) {
  const ConfigMapObject after = config_map_at(review, "/request/object");
  if (!is_one_of(after.meta.name, {kDefaultsConfigMap, kConfigsConfigMap})) return {};
  std::optional<ConfigMapObject> before;
  if (text_at(review, "/request/operation") == "UPDATE") before = config_map_at(review, "/request/oldObject");
  const std::optional<std::string> stamp =
      stamp_for(before ? &*before : nullptr, after, text_at(review, "/request/userInfo/username"), policy);
  const Labels given = text_map_at(review, "/request/object/metadata/annotations");
  if (given.find(keys::kChangedBy) == stamp) return {};
  std::vector<Label> entries(given.begin(), given.end());
  std::erase_if(entries, [](const Label& entry) { return entry.key == keys::kChangedBy; });
  if (stamp) entries.push_back({std::string(keys::kChangedBy), *stamp});
  return {.annotations = Labels(std::move(entries))};
}

AdmissionVerdict mutate(const json::value& review, const AdmissionPolicy& policy, json::object& response) {
  const bool is_config = is_home_config_map(review, policy);
  const std::optional<std::string> pod = is_config ? "" : pod_pointer(review);
  if (!pod) return {};
  const json::value& object = object_at(review, "/request/object");
  AdmissionVerdict admission =
      is_config ? stamp_config_map(review, policy) : admit_workload(read_request(review, *pod), policy);
  if (const json::array patch = patch_for(admission, object, *pod); admission.refusal.empty() && !patch.empty()) {
    response["patchType"] = "JSONPatch";
    response["patch"] = base64_encode(json::serialize(patch));
  }
  return admission;
}

AdmissionVerdict validate(const json::value& review, const AdmissionPolicy& policy) {
  if (!is_home_config_map(review, policy)) return {};
  ConfigMapObject map = config_map_at(review, "/request/object");
  map.meta.name_space = policy.home_namespace();
  return admit_config_map(map, policy);
}

std::string answer_review(std::string_view body, bool mutating, const AdmissionPolicy& policy) {
  json::object response{{"uid", ""}};
  AdmissionVerdict admission;
  try {
    const json::value review = parse_json_object(body);
    object_at(review, "/request");
    response["uid"] = text_at(review, "/request/uid");
    if (is_one_of(text_at(review, "/request/operation"), {"CREATE", "UPDATE"})) {
      admission = mutating ? mutate(review, policy, response) : validate(review, policy);
    }
    if (!admission.refusal.empty()) {
      log_line(Severity::Info, fmt::format("refused a {} in {}: {}", in_quotes(text_at(review, "/request/kind/kind")),
                                           in_quotes(namespace_of(review)), admission.refusal));
    }
  } catch (const InputError& error) {
    admission = {.refusal = fmt::format("the AdmissionReview cannot be read: {}", error.what())};
  }
  response["allowed"] = admission.refusal.empty();
  if (!admission.refusal.empty()) response["status"] = json::object{{"message", admission.refusal}};
  if (!admission.warnings.empty())
    response["warnings"] = json::array(admission.warnings.begin(), admission.warnings.end());
  return json::serialize(json::object{
      {"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"response", std::move(response)}});
}

}  // namespace

HttpResponse answer_webhook_request(const HttpRequest& request, const AdmissionPolicy& policy) {
  const std::string_view path = request.path();
  if (path == "/health") return text_response(200, "OK\n");
  if (path != kMutatePath && path != kValidatePath) return text_response(404, "there is no such route\n");
  if (request.method != "POST") {
    HttpResponse refusal = text_response(405, "this route takes POST\n");
    refusal.headers.emplace_back("Allow", "POST");
    return refusal;
  }
  if (request.body.empty()) return text_response(400, "the body is empty\n");
  if (!equal_in_any_case(trimmed(split(request.header("content-type"), ';').front()), "application/json")) {
    return text_response(415, "the content type must be application/json\n");
  }
  return json_response(answer_review(request.body, path == kMutatePath, policy));
}

}  // namespace rota
