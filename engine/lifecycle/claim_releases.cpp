#include "engine/lifecycle/claim_releases.h"

namespace rota {

void order_claim_releases(Journal& journal, const Pod& pod, PodState to) {
  if (!pod.device_plan || pod.is_foreign() || journal.state().scheduler.observing) return;
  const bool leaves = !is_holding(to);
  const bool is_bound_by_other = to == PodState::Bound && pod.awaits_claims;
  const bool is_undone = (leaves && !pod.bound) || is_bound_by_other;
  // A pod that is Lost may come back with its node.
  const bool ends = leaves && to != PodState::Lost;
  for (const ClaimPlan& claim : pod.device_plan->claims) {
    if (is_undone || (ends && claim.is_extended)) order_claim_release(journal, pod, claim);
  }
}

void order_claim_release(Journal& journal, const Pod& pod, ClaimPlan claim) {
  order_claim_release(journal, reference_to(pod), std::move(claim), pod.id);
}

void order_claim_release(Journal& journal, const PodReference& pod, ClaimPlan claim, PodId id) {
  journal.record(ClaimReleaseOrdered{Shared(ClaimRelease{
      .name_space = pod.name_space, .pod_name = pod.name, .pod_uid = pod.uid, .claim = std::move(claim), .pod = id})});
}

}  // namespace rota
