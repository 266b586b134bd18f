#include "engine/loop/stray_claims.h"

#include <algorithm>

#include "engine/devices/claim_plans.h"
#include "engine/lifecycle/claim_releases.h"

namespace rota {
namespace {

bool is_in_plan_of(const Pod& pod, const ResourceClaimObject& claim) {
  return std::ranges::count(pod.device_plan->claims, claim.meta.name, &ClaimPlan::name) > 0;
}

}  // namespace

void StrayClaims::hear(const Input& input) {
  if (const auto* observed = std::get_if<Observed>(&input)) {
    if (const auto* pod = std::get_if<PodObject>(&observed->object)) note_end(*pod, observed->gone);
  } else if (const auto* listed = std::get_if<Listed>(&input); listed != nullptr && listed->kind == Kind::Pod) {
    ended_.clear();
    for (const Object& pod : listed->objects) note_end(std::get<PodObject>(pod), /*is_gone=*/false);
    catalog_changed(Kind::ResourceClaim, "");
  }
}

void StrayClaims::note_end(const PodObject& pod, bool is_gone) {
  if (!pod.devices || pod.devices->extended_claim.empty() || !options_.serves(pod.scheduler_name)) return;
  const std::string key = Catalog::key(pod.meta.name_space, pod.devices->extended_claim);
  if (is_gone) {
    ended_.erase(key);
    suspect(key);
  } else if (has_ended(pod)) {
    ended_.insert_or_assign(key, PodReference{pod.meta.name_space, pod.meta.name, pod.meta.uid});
    suspect(key);
  }
}

void StrayClaims::suspect(std::string_view key) {
  const auto* claim = catalog_.find<ResourceClaimObject>(key);
  if (claim != nullptr && (claim->body->is_extended || !claim->body->reserved_for.empty())) suspects_.emplace(key);
}

void StrayClaims::catalog_changed(Kind kind, std::string_view key) {
  if (kind != Kind::ResourceClaim) return;
  if (!key.empty()) return suspect(key);
  for (const auto& [each, claim] : catalog_.all<ResourceClaimObject>()) suspect(each);
}

// The pod may be heard of after its claims, as when a scheduling gate has kept it.
void StrayClaims::saw(const Pod& pod, const PodObject& object) {
  if (!object.devices) return;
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
  return !is_in_plan_of(pod, claim);
}

std::optional<PodReference> StrayClaims::find_ended_owner(const std::string& key,
                                                          const ResourceClaimObject& claim) const {
  if (const auto ended = ended_.find(key); ended != ended_.end() && is_owned_by(claim, ended->second.uid)) {
    return ended->second;
  }
  // If it was being deleted before its pod went, no controller looks at it again.
  if (!claim.body->is_extended || !claim.meta.deleting || claim.body->reserved_for.size() != 1) return std::nullopt;
  const ClaimConsumer& user = claim.body->reserved_for.front();
  if (journal_.state().find_pod(user.uid) != nullptr || held_.find(user.uid) != nullptr) return std::nullopt;
  return PodReference{claim.meta.name_space, user.name, user.uid};
}

void StrayClaims::release_if_unwanted(const std::string& key, const ResourceClaimObject& claim) {
  if (claim.meta.deleting) return;
  const ClaimPlan plan{.name = claim.meta.name, .uid = claim.meta.uid, .is_extended = true};
  for (const Owner& owner : *claim.meta.owners) {
    const Pod* pod = journal_.state().find_pod(owner.uid);
    if (pod == nullptr || pod->is_foreign() || held_.find(owner.uid) != nullptr || is_in_plan_of(*pod, claim)) continue;
    return order_claim_release(journal_, *pod, plan);
  }
  if (const std::optional<PodReference> pod = find_ended_owner(key, claim)) order_claim_release(journal_, *pod, plan);
}

bool StrayClaims::settle(const std::string& key, bool is_exhausted) {
  const auto* claim = catalog_.find<ResourceClaimObject>(key);
  if (claim == nullptr || !(claim->body->allocation || claim->body->is_extended)) return true;
  if (devices_.ledger().is_being_released(key)) return false;
  if (!claim->body->allocation) {
    release_if_unwanted(key, *claim);
    return true;
  }
  if (const std::optional<PodReference> pod = find_ended_owner(key, *claim)) {
    order_claim_release(journal_, *pod, plan_of_allocated(devices_.inventory(), *claim));
    return true;
  }
  std::vector<const Pod*> pods;
  for (const ClaimConsumer& entry : claim->body->reserved_for) {
    const Pod* pod = journal_.state().find_pod(entry.uid);
    if (pod == nullptr || !has_no_use_for(*pod, *claim)) return true;
    if (pod->state == PodState::Pending && !is_exhausted) return false;
    pods.push_back(pod);
  }
  const ClaimPlan plan = plan_of_allocated(devices_.inventory(), *claim);
  for (const Pod* pod : pods) order_claim_release(journal_, *pod, plan);
  return true;
}

}  // namespace rota
