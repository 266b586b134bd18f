#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/model/device_objects.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota {

// The checks' own model of the cluster's devices, for what random workloads use. It shares no code with the allocator:
// it reads the model out of a selector's text, and tries every set of devices.
class DeviceFloor {
 public:
  using Test = std::function<bool(const Resources& charge)>;

  explicit DeviceFloor(const SimulatedCluster& cluster);

  // Beside those that the claims show.
  void hold(const std::vector<DeviceChoice>& devices);

  // What the devices that are local to the node count as, with the models of its plain GPUs.
  Resources counted_on(const NodeObject& node) const;
  // Unset if one of its devices is not listed.
  std::optional<Resources> charge_of(const ClaimAllocation& allocation) const;
  // In words, how an allocation fails its claim. Empty if it does not, or a device is not listed.
  std::string fault_of(const ResourceClaimBody& claim) const;

  // Whether all of the pod's claims and their classes exist.
  bool has_claims_of(const PodObject& pod) const;
  // Whether the node has free devices for the pod at a cost that passes the test. Its plain GPUs are a cost too, but it
  // is not checked that those are free.
  bool can_serve(const PodObject& pod, const NodeObject& node, const Test& test) const;

 private:
  struct Device {
    const ResourceSliceBody* slice = nullptr;
    const ListedDevice* listed = nullptr;
    bool is_usable = false;  // Its pool is whole.
    std::vector<std::string> taints;

    std::string attribute(std::string_view name) const;
    bool reaches(const NodeObject& node) const;
    bool answers(const DeviceWish& wish) const;
    Resources charge(Amount memory) const;
  };
  struct Use {
    const Device* device = nullptr;
    Amount memory = 0;  // Of a share.
  };
  class Search;

  const Device* find(const DeviceChoice& choice) const;
  const DeviceClassBody* find_class(std::string_view name) const;

  const SimulatedCluster& cluster_;
  std::vector<Object> slices_;
  std::vector<Device> devices_;
  std::vector<Use> uses_;
};

// Its plain GPUs, if the node lists some, with their model.
Resources plain_gpus_of(const Resources& request, const NodeObject& node);

}  // namespace rota
