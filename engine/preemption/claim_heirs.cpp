#include "engine/preemption/claim_heirs.h"

#include <algorithm>
#include <utility>

namespace rota {
namespace {

// Empty unless `payer` has held the claim longest.
std::vector<const Pod*> later_holders_of(const ClaimPlan& claim, const Pod& payer) {
  std::vector<const Pod*> later;
  for (const Pod* other : payer.node->pods) {
    const std::vector<ClaimPlan>& claims = other->device_plan->claims;
    if (other == &payer || other->is_foreign() || std::ranges::count(claims, claim.uid, &ClaimPlan::uid) == 0) continue;
    if (std::pair(other->allocated, other->id) < std::pair(payer.allocated, payer.id)) return {};
    later.push_back(other);
  }
  return later;
}

}  // namespace

std::vector<const Pod*> heirs_of(const Victim& victim, std::span<const PreemptionRight::Overdraft> overdrafts) {
  std::vector<const Pod*> heirs;
  if (overdrafts.empty()) return heirs;
  const auto add_heirs = [&](const Pod& payer, const ClaimPlan& claim) {
    for (const Pod* other : later_holders_of(claim, payer)) {
      const auto stays_overdrawn = [&](const PreemptionRight::Overdraft& each) {
        return claim.charge.get(each.resource) > 0 && std::ranges::count(other->app->accounts, each.account) > 0;
      };
      const bool goes = is_leaving(*other) || std::ranges::binary_search(victim.pods, other->id, {}, &Pod::id);
      if (!goes && std::ranges::any_of(overdrafts, stays_overdrawn)) heirs.push_back(other);
    }
  };
  for (const Pod* pod : victim.pods) {
    for (const ClaimPlan& claim : pod->device_plan->claims) {
      if (!claim.is_extended) add_heirs(*pod, claim);
    }
  }
  return heirs;
}

}  // namespace rota
