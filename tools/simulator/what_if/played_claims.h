#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/simulator/simulated_cluster.h"
#include "tools/simulator/what_if/steps.h"

namespace rota::what_if {

// Makes the claims of a recording's pods. For a pod that comes with its node, it also chooses the devices.
class PlayedClaims {
 public:
  explicit PlayedClaims(SimulatedCluster& cluster) : cluster_(cluster) {}

  // Names the claims, and has the pod refer to them.
  static void attach(std::vector<RecordedClaim>& claims, PodObject& pod, PodIndex index);
  // Those that the pod owns go with it.
  void make(const std::vector<RecordedClaim>& claims, const PodObject& pod);
  void observe(const ResourceClaimObject& claim, bool gone);

 private:
  void allocate(ResourceClaimBody& claim, const std::string& key, const PodObject& pod);
  void release(const std::string& key);

  SimulatedCluster& cluster_;
  std::map<std::string, std::vector<std::string>> held_;  // Devices, by the claim's key.
  std::multiset<std::string> taken_;                      // All of those.
};

}  // namespace rota::what_if
