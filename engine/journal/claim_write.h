#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/journal/ports.h"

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
  struct Entry {
    std::string api_group;
    std::string resource;
    std::string name;
    std::string uid;
  };

  ClaimReference claim;
  std::string version;
  std::optional<std::string> allocation;  // JSON. If it is empty the allocation is cleared, and if unset it is left.
  std::vector<Entry> reserved_for;        // The whole list.
};

// The claim's UID is its precondition.
struct DeleteDeviceClaim {
  ClaimReference claim;
};

// Sets a pod's `status.extendedResourceClaimStatus`, or clears it if `claim` is empty.
struct SetExtendedClaim {
  struct Mapping {
    std::string container;
    std::string resource;
    std::string request;
  };

  PodReference pod;
  std::string version;
  std::string claim;
  std::vector<Mapping> mappings;
};

struct ClaimWrite {
  std::variant<CreateDeviceClaim, SetClaimFinalizers, SetClaimStatus, DeleteDeviceClaim, SetExtendedClaim> what;
};

inline WriteClaim as_action(ClaimWrite write) { return {std::make_shared<const ClaimWrite>(std::move(write))}; }

}  // namespace rota
