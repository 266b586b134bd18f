#pragma once

#include <unordered_map>

#include "engine/devices/ledger.h"
#include "engine/projector/state.h"

namespace rota {

// What is known of devices beyond their counts. Intake keeps it in step, also while Rota only observes; the Placer
// reads it, and lays its trials over the ledger.
struct DeviceBooks {
  DeviceBooks(const State& state, const Catalog& catalog, bool only_counts)
      : counts_only(only_counts), inventory(catalog, state.config->settings.device_resources()) {}

  // Null unless the pod is Pending, and has claims or asks for what a DeviceClass serves.
  const DeviceAsk* ask_of(const Pod& pod) const {
    const auto found = pod.needs().devices ? asks.find(pod.id) : asks.end();
    return found == asks.end() ? nullptr : &found->second;
  }

  bool counts_only;  // There is no inventory, so no device is chosen.
  DeviceInventory inventory;
  DeviceLedger ledger{inventory};
  std::unordered_map<PodId, DeviceAsk> asks;
  DeviceChanges offered;  // Where the inventory has changed since the Placer last looked.
};

}  // namespace rota
