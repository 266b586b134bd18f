#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/nodes/device_fitter.h"
#include "engine/nodes/rules.h"
#include "engine/nodes/volume_needs.h"

namespace rota {

class Parking;

// Every index that placement reads, each after those that it depends on.
struct Indexes {
  Indexes(const State& state, const Catalog& catalog, DeviceBooks* books, const SettledUsage* settled)
      : table(state),
        order(table),
        layout(table, order),
        census(table, order, layout, catalog),
        preemptors(table, census),
        volumes(table, catalog),
        devices(table, preemptors, books, settled) {}

  NodeTable table;
  NodeIndex order;
  Layout layout;
  Census census;
  Preemptors preemptors;
  VolumeLedger volumes;
  DeviceFitter devices;
  Registry<Rules> rules;
};

class FitClass {
 public:
  FitClass() = default;
  FitClass(const FitClass&) = delete;
  FitClass& operator=(const FitClass&) = delete;
  ~FitClass();

  std::string signature;
  Shared<PodShape> shape;
  std::string name_space;
  Labels labels;  // Only those that some selector reads.
  std::string required_node;
  Shared<std::vector<ClaimUse>> claims;
  std::string pod_uid;               // Set if a claim is ephemeral, and then the class has one pod.
  bool shares_devices_afar = false;  // Pods on other nodes may hold its claims, or take its devices.

  // Made when they are first needed, which for a pod that its queue holds back may be never.
  std::shared_ptr<Rules> rules;
  std::unique_ptr<VolumeNeeds> volumes;

  Parking* parking = nullptr;  // Set while it listens to these topics there.
  std::vector<std::string> topics;
};

}  // namespace rota
