#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/projector/state.h"

namespace rota {

// Devices of a pod that are alike: of one request, pool and model.
struct HeldDevices {
  std::string_view claim;  // Empty for plain GPUs, which the kubelet chooses. Only their model and count are known.
  const DeviceChoice* first = nullptr;
  std::vector<std::string_view> names;
  std::string_view resource;  // What they count as. Empty for admin access and for a share.
  std::string model;
  Amount count = 0;

  // "admin access", "30Gi memory" for a share, or empty if they are wholly the claim's.
  std::string use_in_words() const;
};

// In the order of the claims, and then plain GPUs that have a model. They are valid while both arguments are.
std::vector<HeldDevices> devices_of(const DevicePlan& plan, const Resources& request);
// Of a live pod. One without a node has none.
std::vector<HeldDevices> devices_of(const Pod& pod);

// An array.
void write_devices(JsonWriter& json, std::span<const HeldDevices> devices);

// "gpu-0, gpu-1 (Tesla-T4); gpu-2 (A100, 30Gi memory)", or for plain GPUs "2 Tesla-T4".
std::string describe_devices(std::span<const HeldDevices> devices);
// The same after each claim's name: "claim train-gpus: gpu-0, gpu-1 (Tesla-T4)".
std::string describe_claim(const ClaimPlan& claim);
std::string describe_plan(const DevicePlan& plan);

}  // namespace rota
