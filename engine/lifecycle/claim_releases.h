#pragma once

#include "engine/journal/journal.h"

namespace rota {

// Call before the pod makes this move, so that its devices are not free in between. Orders the undoing of what Rota may
// have written for a bind that it will not make, and the deletion of a claim that has served its pod's plain requests.
void order_claim_releases(Journal& journal, const Pod& pod, PodState to);

void order_claim_release(Journal& journal, const Pod& pod, ClaimPlan claim);
// Without `id`, for a pod that the log need not know.
void order_claim_release(Journal& journal, const PodReference& pod, ClaimPlan claim, PodId id = PodId::None);

}  // namespace rota
