#pragma once

#include "engine/devices/inventory.h"

namespace rota {

// What the plan costs for devices that are not among those that the node counts as its own: they are attached over the
// network, or their driver has stopped listing them.
Resources charge_for_outside_devices(const DeviceInventory& inventory, const DevicePlan& plan);

}  // namespace rota
