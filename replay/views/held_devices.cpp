#include "replay/views/held_devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "replay/views/models.h"

namespace rota {
namespace {

auto likeness_of(const DeviceChoice& device) {
  return std::tie(device.request, device.driver, device.pool, device.resource, device.model, device.consumed);
}

std::vector<HeldDevices> devices_in(const ClaimPlan& claim) {
  std::vector<HeldDevices> kinds;
  for (const DeviceChoice& device : claim.devices) {
    auto kind = std::ranges::find_if(
        kinds, [&](const HeldDevices& each) { return likeness_of(*each.first) == likeness_of(device); });
    if (kind == kinds.end()) {
      // Spelled as in the name of its quota.
      std::string model = model_name("", device.model).substr(1);
      kind = kinds.insert(
          kind, {.claim = claim.name, .first = &device, .resource = device.resource, .model = std::move(model)});
    }
    kind->names.emplace_back(device.device);
    ++kind->count;
  }
  return kinds;
}

}  // namespace

std::string HeldDevices::use_in_words() const {
  if (first == nullptr) return "";
  if (first->admin_access) return "admin access";
  std::vector<std::string> amounts;
  for (const Label& capacity : first->consumed) amounts.push_back(capacity.value + ' ' + capacity.key);
  return amounts.empty() && !first->share_id.empty() ? "a share" : fmt::to_string(fmt::join(amounts, ", "));
}

std::vector<HeldDevices> devices_of(const DevicePlan& plan, const Resources& request) {
  std::vector<HeldDevices> held;
  for (const ClaimPlan& claim : plan.claims) std::ranges::move(devices_in(claim), std::back_inserter(held));
  for (const ModelAmount& each : models_in(request)) {
    Amount plain = each.amount;
    for (const ClaimPlan& claim : plan.claims) plain -= claim.charge.get(each.name);
    if (plain > 0) held.push_back({.resource = each.resource(), .model = std::string(each.model()), .count = plain});
  }
  return held;
}

std::vector<HeldDevices> devices_of(const Pod& pod) {
  return pod.node != nullptr ? devices_of(*pod.device_plan, pod.request()) : std::vector<HeldDevices>();
}

void write_devices(JsonWriter& json, std::span<const HeldDevices> devices) {
  json.begin_array();
  for (const HeldDevices& each : devices) {
    json.begin_object();
    if (const DeviceChoice* first = each.first) {
      json.field("claim", each.claim).field("request", first->request).field("driver", first->driver);
      json.field("pool", first->pool).key("names").array(each.names);
      json.field_if_set("adminAccess", first->admin_access).field_if_set("consumed", first->consumed);
    }
    json.field_if_set("resource", each.resource).field_if_set("model", each.model).field("count", each.count);
    json.end_object();
  }
  json.end_array();
}

std::string describe_devices(std::span<const HeldDevices> devices) {
  std::vector<std::string> parts;
  for (const HeldDevices& each : devices) {
    std::vector<std::string> traits{each.model, each.use_in_words()};
    std::erase(traits, "");
    if (each.names.empty()) {
      parts.push_back(fmt::format("{} {}", each.count, each.model));
    } else if (traits.empty()) {
      parts.push_back(fmt::to_string(fmt::join(each.names, ", ")));
    } else {
      parts.push_back(fmt::format("{} ({})", fmt::join(each.names, ", "), fmt::join(traits, ", ")));
    }
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string describe_claim(const ClaimPlan& claim) {
  return fmt::format("claim {}: {}", claim.name,
                     claim.devices.empty() ? "no device" : describe_devices(devices_in(claim)));
}

std::string describe_plan(const DevicePlan& plan) {
  std::vector<std::string> claims;
  std::ranges::transform(plan.claims, std::back_inserter(claims), describe_claim);
  return fmt::to_string(fmt::join(claims, "; "));
}

}  // namespace rota
