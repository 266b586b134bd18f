#pragma once

#include <set>
#include <string>

#include "engine/nodes/device_grant.h"
#include "engine/queues/settled_usage.h"

namespace rota {

// What quotas leave for the part of a pod's charge that depends on its node and its devices.
class DeviceAllowance {
 public:
  // Without `settled`, no headroom counts as promised.
  DeviceAllowance(const State& state, const SettledUsage* settled);

  // The most that the pod may be charged beyond what it states. What is not listed is not bounded. What its request
  // already has is always allowed, since that is checked like any request.
  Resources of(const Pod& pod, const DeviceView& view) const;
  // Whether some queue's quota tells the models of something that the shape asks for apart.
  bool minds_models_of(const PodShape& shape) const;

  // For a trial's pod: `charge` comes for a `sign` of 1, and goes for -1.
  void count(const Pod& pod, const Resources& charge, int sign);
  void queue_changed(const Queue& queue);
  void config_changed();

 private:
  const State& state_;
  const SettledUsage* settled_;
  std::set<std::string, std::less<>> listed_models_;
  PaperUsage tried_;
};

}  // namespace rota
