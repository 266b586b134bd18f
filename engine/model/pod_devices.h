#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rota {

// One entry of a pod's `spec.resourceClaims`.
struct DeviceClaimUse {
  std::string name;           // Within the pod.
  std::string claim;          // The ResourceClaim's name. Empty until the controller has made it from its template.
  std::string template_name;  // If set, the pod must own the claim.
  bool is_waived = false;     // The pod's status says that it needs none.
  bool operator==(const DeviceClaimUse&) const = default;
};

// A container's plain request for an extended resource.
struct ExtendedRequest {
  std::int32_t container = 0;  // Its index, with the init containers first.
  std::string container_name;
  std::string resource;
  std::int64_t count = 0;
  bool operator==(const ExtendedRequest&) const = default;
};

// What a pod's object says about devices. It is not logged.
struct PodDevices {
  std::vector<DeviceClaimUse> claims;
  std::vector<ExtendedRequest> extended;
  std::string extended_claim;  // From `status.extendedResourceClaimStatus`.
  bool operator==(const PodDevices&) const = default;
};

}  // namespace rota
