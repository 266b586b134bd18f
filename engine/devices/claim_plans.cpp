#include "engine/devices/claim_plans.h"

#include <algorithm>
#include <tuple>

namespace rota {
namespace {

void add_new(const std::vector<Requirement>& requirements, std::vector<Requirement>& all) {
  for (const Requirement& added : requirements) {
    const auto is_same = [&added](const Requirement& each) {
      return each.key == added.key && each.op == added.op && std::ranges::is_permutation(each.values, added.values);
    };
    if (std::ranges::none_of(all, is_same)) all.push_back(added);
  }
}

// The resource of the plain request that a device serves. If its class has gone, what it counts as is the best guess.
std::string_view requested_for(const DeviceInventory& inventory, const ResourceClaimBody& claim,
                               const DeviceChoice& choice) {
  const auto request = std::ranges::find(claim.requests, choice.request, &DeviceRequest::name);
  if (request == claim.requests.end()) return choice.resource;
  const auto* device_class = inventory.catalog().find<DeviceClassObject>(request->wishes.front().device_class);
  return device_class == nullptr ? choice.resource : device_class->body->extended_resource;
}

}  // namespace

Resources charge_of(const std::vector<DeviceChoice>& devices) {
  Resources charge;
  const auto add = [&charge](const std::string& name, Amount amount) {
    if (amount > 0) charge.set(name, charge.get(name) + amount);
  };
  for (const DeviceChoice& choice : devices) {
    if (choice.admin_access) continue;
    if (!choice.resource.empty()) add(choice.resource, 1);
    if (!choice.model.empty()) add(model_name(choice.resource, choice.model), 1);
    for (const Label& capacity : choice.consumed) {
      add(with_domain(capacity.key, choice.driver), charged_for(thousandths_of(capacity.value)));
    }
  }
  return charge;
}

bool is_charged_beside(std::string_view resource, std::string_view driver, std::string_view requested) {
  return !resource.empty() && resource != requested && !is_same_name(resource, "device", driver);
}

Resources extended_charge_of(const DeviceChoice& choice, std::string_view requested) {
  Resources charge;
  if (is_charged_beside(choice.resource, choice.driver, requested)) charge.set(choice.resource, 1);
  if (!choice.model.empty()) charge.set(model_name(choice.resource, choice.model), 1);
  return charge;
}

ClaimPlan plan_of_allocated(const DeviceInventory& inventory, const ResourceClaimObject& claim) {
  ClaimPlan plan{.name = claim.meta.name,
                 .uid = claim.meta.uid,
                 .devices = claim.body->allocation->results,
                 .is_extended = claim.body->is_extended,
                 .was_allocated = true};
  for (DeviceChoice& choice : plan.devices) {
    if (choice.admin_access || !choice.share_id.empty()) continue;
    const PoolDevice* device = inventory.find(choice);
    const bool is_counted = device != nullptr && !device->resource.empty();
    choice.resource = is_counted ? device->resource : with_domain("device", choice.driver);
    if (is_counted) choice.model = device->model;
    if (plan.is_extended) plan.charge += extended_charge_of(choice, requested_for(inventory, *claim.body, choice));
  }
  if (!plan.is_extended) plan.charge = charge_of(plan.devices);
  return plan;
}

DevicePlan plan_of_allocated(const DeviceInventory& inventory, std::string_view name_space, const PodDevices& devices) {
  DevicePlan plan;
  const auto add = [&](const std::string& name) {
    const auto* claim = inventory.catalog().find<ResourceClaimObject>(Catalog::key(name_space, name));
    if (claim == nullptr || !claim->body->allocation || std::ranges::count(plan.claims, name, &ClaimPlan::name) > 0)
      return;
    plan.claims.push_back(plan_of_allocated(inventory, *claim));
  };
  for (const DeviceClaimUse& use : devices.claims) add(use.claim);
  add(devices.extended_claim);
  return plan;
}

bool has_same_devices(const ClaimPlan& plan, const ClaimAllocation& allocation) {
  return std::ranges::is_permutation(plan.devices, allocation.results, [](const auto& left, const auto& right) {
    return std::tie(left.device, left.pool, left.driver, left.request, left.share_id) ==
           std::tie(right.device, right.pool, right.driver, right.request, right.share_id);
  });
}

bool suits(const ClaimAllocation& allocation, const NodeSpec& node) {
  return !allocation.node_selector || matches(*allocation.node_selector, node.name, node.labels);
}

bool suits(const DeviceInventory& inventory, const ClaimPlan& plan, const NodeSpec& node) {
  return std::ranges::all_of(plan.devices, [&](const DeviceChoice& choice) {
    const PoolDevice* device = inventory.find(choice);
    return device != nullptr && device->reaches(node);
  });
}

std::optional<ClaimAllocation> allocation_of(const DeviceInventory& inventory, const ClaimPlan& plan) {
  ClaimAllocation allocation{.results = plan.devices};
  NodeSelectorTerm term;
  std::string node;
  for (DeviceChoice& result : allocation.results) {
    const PoolDevice* device = inventory.find(result);
    if (device == nullptr) return std::nullopt;
    result.resource.clear();
    result.model.clear();
    if (device->is_local()) node = device->access->node_name;
    if (!device->access->node_selector) continue;
    for (const NodeSelectorTerm& only : device->access->node_selector->terms) {
      add_new(only.expressions, term.expressions);
      add_new(only.fields, term.fields);
    }
  }
  if (!node.empty()) term = {.fields = {{"metadata.name", Operator::In, {node}}}};
  if (term != NodeSelectorTerm{}) allocation.node_selector = NodeSelector{{std::move(term)}};
  return allocation;
}

}  // namespace rota
