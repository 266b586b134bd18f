#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "engine/devices/ask.h"
#include "engine/devices/ledger.h"

namespace rota {

struct DeviceTerms {
  // What the pod's devices may cost, models included. Only the names that it lists are bounded. Null bounds nothing.
  // It covers the charges of the plan, but for claims that another pod holds.
  const Resources* allowance = nullptr;
  std::size_t ranks = std::numeric_limits<std::size_t>::max();  // Only so many of each `firstAvailable` are tried.
  DeviceTime time = DeviceTime::Now;
};

// Chooses a pod's devices on one node. Keep it, since it reuses its memory.
class DeviceSolver {
 public:
  // Both must outlive it.
  DeviceSolver(const DeviceInventory& inventory, const DeviceLedger& ledger);
  ~DeviceSolver();

  // The ask must have no problem. Its plain requests count only where the node does not state their resource.
  bool solve(const DeviceAsk& ask, const NodeSpec& node, const DeviceTerms& terms = {});

  // Whether it might if no device were held. That changes only with the ask's digest and the inventory.
  bool could_serve(const DeviceAsk& ask, const NodeSpec& node);

  // The rest tell of the last solve(), whose arguments must still be there, with nothing changed since.

  // After a success. The plan names the claims of the ask's own pod, and has none if the node needs none.
  DevicePlan plan() const;
  // What the allowance covers of it.
  Resources charge() const;

  // After a failure. It follows a count of nodes, as in "3 lack devices for claim gpu".
  std::string lack();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rota
