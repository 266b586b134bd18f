#include "engine/preemption/claim_heirs.h"

#include <algorithm>

#include "engine/lifecycle/device_keeper.h"

namespace rota {

std::vector<const Pod*> heirs_of(const Victim& victim, std::span<const PreemptionRight::Overdraft> overdrafts,
                                 const DeviceKeeper& devices) {
  std::vector<const Pod*> heirs;
  if (overdrafts.empty()) return heirs;
  const auto add_heirs = [&](const Pod& payer, const ClaimPlan& claim) {
    for (const Pod* other : payer.node->pods) {
      if (other->is_foreign() || std::ranges::count(other->device_plan->claims, claim.uid, &ClaimPlan::uid) == 0)
        continue;
      const auto stays_overdrawn = [&](const PreemptionRight::Overdraft& each) {
        return claim.charge.get(each.resource) > 0 && std::ranges::count(other->app->accounts, each.account) > 0;
      };
      const bool goes = is_leaving(*other) || std::ranges::binary_search(victim.pods, other->id, {}, &Pod::id);
      if (!goes && std::ranges::any_of(overdrafts, stays_overdrawn)) heirs.push_back(other);
    }
  };
  for (const Pod* pod : victim.pods) {
    for (const ClaimPlan& claim : pod->device_plan->claims) {
      if (!claim.is_extended && devices.charges().pays_for(*pod, claim)) add_heirs(*pod, claim);
    }
  }
  return heirs;
}

}  // namespace rota
