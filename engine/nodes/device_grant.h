#pragma once

#include <string>

#include "engine/model/devices.h"
#include "engine/model/shared.h"

namespace rota {

// What a Pending pod would get on a node.
struct DeviceGrant {
  Shared<DevicePlan> plan;  // Unset if it needs no claim there.
  Resources extra;          // What it would be charged beyond its request.
  bool operator==(const DeviceGrant&) const = default;
};

// Takes the place of what the limits on a pod's queues and user allow of devices.
struct ModelRule {
  Resources allowance;  // What it does not list is not bounded.
  std::string only;     // If set, "RESOURCE@MODEL": all that the pod gets of that resource is of this model.
};

// The terms on which devices are chosen.
struct DeviceView {
  bool counts_on_clearing = false;  // A claim whose pods have all left holds nothing, though it is not yet cleared.
  Shared<ModelRule> rule;
};

}  // namespace rota
