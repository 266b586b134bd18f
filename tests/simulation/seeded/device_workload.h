#pragma once

#include <string>

#include "tests/simulation/seeded/dice.h"

namespace rota {

// Each is the name of a driver and of its class.
inline constexpr std::string_view kGpus = "gpu.nvidia.com";
inline constexpr std::string_view kPartitions = "mig.example.com";
inline constexpr std::string_view kShares = "share.example.com";
inline constexpr std::string_view kLinks = "net.example.com";  // Local to no node.

// Whether the node of that number has GPUs of its own, and no driver for them.
constexpr bool has_plain_gpus(int node) { return node % 3 == 2; }

// Classes, slices that come, change and go, taints, claims to share, and those of another allocator, for the nodes n0,
// n1 and so on. A device's attributes never change. With `races`, the other allocator takes devices at any time.
std::string random_devices(Dice& dice, int nodes, bool races);

// The settings by which a pod asks for some of those.
std::string random_device_needs(Dice& dice);

}  // namespace rota
