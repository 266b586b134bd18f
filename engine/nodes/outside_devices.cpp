#include "engine/nodes/outside_devices.h"

#include <vector>

#include "engine/devices/claim_plans.h"

namespace rota {

Resources charge_for_outside_devices(const DeviceInventory& inventory, const DevicePlan& plan) {
  std::vector<DeviceChoice> outside;
  for (const ClaimPlan& claim : plan.claims) {
    for (const DeviceChoice& choice : claim.devices) {
      const PoolDevice* device = inventory.find(choice);
      // A node counts all that could serve a plain request there.
      if (device == nullptr || !(device->is_local() || claim.is_extended)) outside.push_back(choice);
    }
  }
  return charge_of(outside);
}

}  // namespace rota
