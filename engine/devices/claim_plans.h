#pragma once

#include <optional>
#include <string_view>

#include "engine/devices/inventory.h"
#include "engine/model/pod_devices.h"

// Plans of claims, and what follows from them.

namespace rota {

// What a claim's devices count as.
Resources charge_of(const std::vector<DeviceChoice>& devices);

// What a device that serves a plain request costs beyond what the pod's request states.
Resources extended_charge_of(const DeviceChoice& choice, std::string_view requested);
// Whether a device that serves a plain request for `requested` is also charged as `resource`, which it counts as.
bool is_charged_beside(std::string_view resource, std::string_view driver, std::string_view requested);

// The claim must be allocated. A device that is no longer listed counts as "DRIVER/device".
ClaimPlan plan_of_allocated(const DeviceInventory& inventory, const ResourceClaimObject& claim);
// The same for those of a pod's claims that are allocated, with the one for its plain requests.
DevicePlan plan_of_allocated(const DeviceInventory& inventory, std::string_view name_space, const PodDevices& devices);

// Whether both have the same devices for the same requests, whatever they count as.
bool has_same_devices(const ClaimPlan& plan, const ClaimAllocation& allocation);
bool suits(const ClaimAllocation& allocation, const NodeSpec& node);
// Whether every device is listed, and reaches the node.
bool suits(const DeviceInventory& inventory, const ClaimPlan& plan, const NodeSpec& node);

// What the claim's status is to hold. Unset if a device is no longer listed.
std::optional<ClaimAllocation> allocation_of(const DeviceInventory& inventory, const ClaimPlan& plan);

}  // namespace rota
