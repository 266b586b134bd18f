#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/journal/ports.h"
#include "engine/model/device_objects.h"

// The writes by which a pod gets its devices, or gives them back. One that has a `version` ends in a conflict if its
// object has changed since.

namespace rota {

struct CreateDeviceClaim {
  std::string name_space;
  std::string manifest;  // JSON.
};

struct SetClaimFinalizers {
  ClaimReference claim;
  std::string version;
  std::vector<std::string> finalizers;  // The whole list.
};

struct SetClaimStatus {
  ClaimReference claim;
  std::string version;
  std::optional<std::string> allocation;    // JSON. If it is empty the allocation is cleared, and if unset it is left.
  std::vector<ClaimConsumer> reserved_for;  // The whole list.
};

struct DeleteDeviceClaim {
  ClaimReference claim;
  std::string version;
};

// Sets a pod's `status.extendedResourceClaimStatus`.
struct SetExtendedClaim {
  PodReference pod;
  std::string version;
  std::string claim;   // If it is empty, the field is cleared.
  std::string status;  // JSON.
};

// Annotates a pod, only to give it a new version. A bind that names an older one can then no longer land.
struct FenceBinds {
  PodReference pod;
  std::string version;
  Seq seq = 0;  // The value, which only has to be new.
};

struct ClaimWrite {
  std::variant<CreateDeviceClaim, SetClaimFinalizers, SetClaimStatus, DeleteDeviceClaim, SetExtendedClaim, FenceBinds>
      what;
};

inline WriteClaim as_action(ClaimWrite write) { return {std::make_shared<const ClaimWrite>(std::move(write))}; }

}  // namespace rota
