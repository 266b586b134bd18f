#include "engine/devices/claim_json.h"

#include <algorithm>

#include "engine/devices/claim_plans.h"
#include "engine/objects/json_writer.h"

namespace rota {
namespace {

struct ChosenWish {
  const DeviceRequest* request;
  const DeviceWish* wish;
};

bool serves(const ClaimPlan& plan, const std::string& request) {
  return std::ranges::count(plan.devices, request, &DeviceChoice::request) > 0;
}

void write_result(const DeviceChoice& choice, const DeviceWish& wish, JsonWriter& json) {
  json.begin_object().field("request", choice.request).field("driver", choice.driver).field("pool", choice.pool);
  json.field("device", choice.device).field_if_set("adminAccess", choice.admin_access);
  if (!wish.tolerations.empty()) {
    json.key("tolerations").begin_array();
    for (const DeviceToleration& toleration : wish.tolerations) {
      json.begin_object()
          .field_if_set("key", toleration.key)
          .field("operator", toleration.any_value ? "Exists" : "Equal");
      json.field_if_set("value", toleration.value).field_if_set("effect", toleration.effect);
      if (toleration.seconds) json.field("tolerationSeconds", *toleration.seconds);
      json.end_object();
    }
    json.end_array();
  }
  json.field_if_set("shareID", choice.share_id).field_if_set("consumedCapacity", choice.consumed).end_object();
}

// Each class's entries come once, with all the requests that it serves.
std::vector<DeviceConfig> configs_of_classes(const Catalog& catalog, const std::vector<ChosenWish>& chosen) {
  std::vector<DeviceConfig> configs;
  std::set<std::string_view> seen;
  for (const ChosenWish& first : chosen) {
    const std::string& name = first.wish->device_class;
    const auto* device_class = catalog.find<DeviceClassObject>(name);
    if (device_class == nullptr || !seen.insert(name).second) continue;
    std::vector<std::string> requests;
    for (const ChosenWish& each : chosen) {
      if (each.wish->device_class == name) requests.push_back(each.wish->name);
    }
    for (const DeviceConfig& config : device_class->body->config) {
      configs.push_back({requests, config.driver, config.parameters});
    }
  }
  return configs;
}

bool applies(const DeviceConfig& config, const std::vector<ChosenWish>& chosen) {
  return config.requests.empty() || std::ranges::any_of(chosen, [&](const ChosenWish& each) {
           return std::ranges::count(config.requests, each.request->name) > 0 ||
                  std::ranges::count(config.requests, each.wish->name) > 0;
         });
}

void write_configs(const Catalog& catalog, const ResourceClaimBody& claim, const std::vector<ChosenWish>& chosen,
                   JsonWriter& json) {
  std::vector<DeviceConfig> configs = configs_of_classes(catalog, chosen);
  const std::size_t from_classes = configs.size();
  std::ranges::copy_if(claim.config, std::back_inserter(configs),
                       [&](const DeviceConfig& config) { return applies(config, chosen); });
  if (configs.empty()) return;
  json.key("config").begin_array();
  for (std::size_t index = 0; index < configs.size(); ++index) {
    const DeviceConfig& config = configs[index];
    json.begin_object().field("source", index < from_classes ? "FromClass" : "FromClaim");
    json.array_if_any("requests", config.requests).begin_object("opaque").field("driver", config.driver);
    json.key("parameters").raw(config.parameters).end_object().end_object();
  }
  json.end_array();
}

void write_requirements(std::string_view key, const std::vector<Requirement>& requirements, JsonWriter& json) {
  if (requirements.empty()) return;
  json.key(key).begin_array();
  for (const Requirement& requirement : requirements) {
    json.begin_object().field("key", requirement.key).field("operator", name_of(requirement.op));
    json.array_if_any("values", requirement.values).end_object();
  }
  json.end_array();
}

void write_node_selector(const NodeSelector& selector, JsonWriter& json) {
  json.begin_object("nodeSelector").key("nodeSelectorTerms").begin_array();
  for (const NodeSelectorTerm& term : selector.terms) {
    json.begin_object();
    write_requirements("matchExpressions", term.expressions, json);
    write_requirements("matchFields", term.fields, json);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::optional<std::string> allocation_json(const DeviceInventory& inventory, const ResourceClaimBody& claim,
                                           const ClaimPlan& plan) {
  const std::optional<ClaimAllocation> allocation = allocation_of(inventory, plan);
  if (!allocation) return std::nullopt;
  std::vector<ChosenWish> chosen;
  for (const DeviceRequest& request : claim.requests) {
    const auto wish = std::ranges::find_if(request.wishes, [&](const auto& each) { return serves(plan, each.name); });
    if (wish == request.wishes.end()) return std::nullopt;
    chosen.push_back({&request, &*wish});
  }
  std::string text;
  JsonWriter json(text);
  json.begin_object().begin_object("devices").key("results").begin_array();
  for (const DeviceChoice& choice : plan.devices) {
    const auto found =
        std::ranges::find(chosen, choice.request, [](const ChosenWish& each) { return each.wish->name; });
    if (found == chosen.end()) return std::nullopt;
    write_result(choice, *found->wish, json);
  }
  json.end_array();
  write_configs(inventory.catalog(), claim, chosen, json);
  json.end_object();
  if (allocation->node_selector) write_node_selector(*allocation->node_selector, json);
  json.end_object();
  return text;
}

std::optional<ResourceClaimBody> extended_claim_body(const DeviceInventory& inventory, const PodDevices& devices,
                                                     const ClaimPlan& plan) {
  ResourceClaimBody body{.is_extended = true};
  for (const ExtendedRequest& request : devices.extended) {
    const std::string name = extended_request_name(devices, request);
    if (!serves(plan, name)) continue;
    const DeviceClassObject* device_class = inventory.class_serving(request.resource);
    if (device_class == nullptr) return std::nullopt;
    body.requests.push_back({name, {{.name = name, .device_class = device_class->meta.name, .count = request.count}}});
  }
  return body;
}

std::string extended_claim_json(const DeviceAsker& pod, std::string_view name, const ResourceClaimBody& body) {
  return json_object([&](JsonWriter& json) {
    json.field("apiVersion", "resource.k8s.io/v1").field("kind", "ResourceClaim");
    json.begin_object("metadata").field("name", name).field("namespace", pod.name_space);
    json.begin_object("annotations").field(kExtendedClaimAnnotation, "true").end_object();
    json.array_if_any("finalizers", body.finalizers).key("ownerReferences").begin_array().begin_object();
    json.field("apiVersion", "v1").field("kind", "Pod").field("name", pod.name).field("uid", pod.uid);
    json.field("controller", true).field("blockOwnerDeletion", true).end_object().end_array().end_object();
    json.begin_object("spec").begin_object("devices").key("requests").begin_array();
    for (const DeviceRequest& request : body.requests) {
      const DeviceWish& wish = request.wishes.front();
      json.begin_object().field("name", request.name).begin_object("exactly");
      json.field("deviceClassName", wish.device_class).field("allocationMode", "ExactCount").field("count", wish.count);
      json.end_object().end_object();
    }
    json.end_array().end_object().end_object();
  });
}

std::string extended_status_json(const PodDevices& devices, const ClaimPlan& plan) {
  return json_object([&](JsonWriter& json) {
    json.field("resourceClaimName", plan.name).key("requestMappings").begin_array();
    for (const ExtendedRequest& request : devices.extended) {
      const std::string name = extended_request_name(devices, request);
      if (!serves(plan, name)) continue;
      json.begin_object().field("containerName", request.container_name).field("resourceName", request.resource);
      json.field("requestName", name).end_object();
    }
    json.end_array();
  });
}

}  // namespace rota
