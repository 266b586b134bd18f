#pragma once

#include "engine/queues/group.h"
#include "engine/queues/headroom.h"

namespace rota {

// The paper on which to judge the pod's request, or its gang's. What is held for it is on `settled` already, and
// would count twice.
inline PaperUsage without_own_holds(const PaperUsage& settled, const Pod& pod, const Resources& request) {
  PaperUsage paper(&settled);
  if (pod.pick == Pick::ToMend) paper.add(pod.app->accounts, request - beyond_holds(pod, request), -1);
  return paper;
}

}  // namespace rota
