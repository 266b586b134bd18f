#include "engine/loop/stray_claims.h"

#include <algorithm>

#include "engine/devices/claim_plans.h"
#include "engine/lifecycle/claim_releases.h"

namespace rota {

void StrayClaims::suspect(std::string_view key) {
  const auto* claim = catalog_.find<ResourceClaimObject>(key);
  if (claim != nullptr && !claim->body->reserved_for.empty()) suspects_.emplace(key);
}

void StrayClaims::catalog_changed(Kind kind, std::string_view key) {
  if (kind != Kind::ResourceClaim) return;
  if (!key.empty()) return suspect(key);
  for (const auto& [each, claim] : catalog_.all<ResourceClaimObject>()) suspect(each);
}

// The pod may be heard of after its claims, as when a scheduling gate has kept it.
void StrayClaims::saw(const Pod& pod, const PodObject& object) {
  for (const DeviceClaimUse& use : object.devices->claims) suspect(Catalog::key(pod.spec.name_space, use.claim));
  const std::string& extended = object.devices->extended_claim;
  if (!extended.empty()) suspect(Catalog::key(pod.spec.name_space, extended));
}

void StrayClaims::release(bool is_exhausted) {
  for (auto each = suspects_.begin(); each != suspects_.end();) {
    each = settle(*each, is_exhausted) ? suspects_.erase(each) : std::next(each);
  }
}

bool StrayClaims::has_no_use_for(const Pod& pod, const ResourceClaimObject& claim) const {
  if (pod.state == PodState::Rejected) return true;
  if (pod.state > PodState::Allocated || held_.find(pod.spec.uid) != nullptr) return false;
  const std::vector<ClaimPlan>& plans = pod.device_plan->claims;
  return std::ranges::find(plans, claim.meta.name, &ClaimPlan::name) == plans.end();
}

bool StrayClaims::settle(const std::string& key, bool is_exhausted) {
  const auto* claim = catalog_.find<ResourceClaimObject>(key);
  if (claim == nullptr || !claim->body->allocation) return true;
  std::vector<const Pod*> pods;
  for (const ClaimConsumer& entry : claim->body->reserved_for) {
    const Pod* pod = journal_.state().find_pod(entry.uid);
    if (pod == nullptr || !has_no_use_for(*pod, *claim)) return true;
    if (pod->state == PodState::Pending && !is_exhausted) return false;
    pods.push_back(pod);
  }
  if (devices_.ledger().is_being_released(key)) return false;
  const ClaimPlan plan = plan_of_allocated(devices_.inventory(), *claim);
  for (const Pod* pod : pods) order_claim_release(journal_, *pod, plan);
  return true;
}

}  // namespace rota
