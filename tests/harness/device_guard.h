#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/model/device_objects.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota {

// Null if there is none. Valid until the cluster changes.
const ResourceClaimObject* find_claim(const SimulatedCluster& cluster, std::string_view name_space,
                                      std::string_view name);
// As far as they are known, with the one for its plain requests.
std::vector<std::string> claim_names_of(const PodObject& pod);

// Checks what the API server does not, and so the scheduler alone must: a device is never given twice, no pod is bound
// without its devices, and none leak. It reads only the cluster. Each check throws InvariantViolation.
class DeviceGuard {
 public:
  // Which clashes over a device the scheduler cannot be blamed for.
  enum class Excuse : std::uint8_t {
    None,
    Foreign,  // Those with a claim that somebody else allocated, which it may not have seen yet.
    All,      // It may have forgotten its own writes too. Then a bind may also overtake an undo.
  };

  explicit DeviceGuard(SimulatedCluster& cluster) : cluster_(cluster) {}

  void excuse(Excuse excuse) { excuse_ = excuse; }
  // Hands the scheduler's write to the cluster, and checks what comes of it.
  void perform(Effect effect);
  // For when nothing more happens.
  void check_for_leaks() const;

 private:
  bool has_our_allocation(const ResourceClaimObject& claim) const;
  void check_allocation(const ResourceClaimObject& claim) const;
  void check_bind(const PodObject& pod) const;

  SimulatedCluster& cluster_;
  Excuse excuse_ = Excuse::None;
  std::map<std::string, std::vector<ClaimAllocation>> written_;  // By the scheduler, and by the claim's UID.
};

}  // namespace rota
