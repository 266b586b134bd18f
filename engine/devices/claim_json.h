#pragma once

#include <optional>
#include <string>

#include "engine/devices/ask.h"

// What Rota writes about claims, as kube-scheduler writes it.

namespace rota {

// The value of `status.allocation`. Unset if a device is no longer listed, or `claim` has no such requests. A class
// that has gone adds no configuration.
std::optional<std::string> allocation_json(const DeviceInventory& inventory, const ResourceClaimBody& claim,
                                           const ClaimPlan& plan);

// The spec of the claim for a pod's plain requests. Unset if no class serves one of them any more.
std::optional<ResourceClaimBody> extended_claim_body(const DeviceInventory& inventory, const PodDevices& devices,
                                                     const ClaimPlan& plan);
// The whole ResourceClaim of such a body, owned by the pod, annotated, and with the body's finalizers.
std::string extended_claim_json(const DeviceAsker& pod, std::string_view name, const ResourceClaimBody& body);
// The value of the pod's `status.extendedResourceClaimStatus`.
std::string extended_status_json(const PodDevices& devices, const ClaimPlan& plan);

}  // namespace rota
