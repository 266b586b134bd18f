#pragma once

#include "tests/harness/world.h"
#include "tests/simulation/seeded/fit.h"

// What must hold of devices, beside what every World guards. Each check throws
// InvariantViolation.

namespace rota {

// At any time: each claim that is allocated has what it asks for.
void check_allocations(const SimulatedCluster& cluster);

// The rest are for when nothing more happens.

// For a Pending pod that asks for devices and goes alone: it gives the right kind of reason, and fits on no node.
void check_waiting_for_devices(World& world, const Pod& pod, const PodObject& object, const NodeNames& nominated);

// Nodes count their devices, the log has the devices that the claims have, and no
// release is due.
void check_devices_at_rest(World& world);

// Each device is charged once, as what it is. That is certain only if the scheduler has seen each one that it charged.
void check_device_charges(World& world);

}  // namespace rota
