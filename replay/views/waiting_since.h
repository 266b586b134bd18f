#pragma once

#include "engine/projector/records.h"

namespace rota {

// When a pod's wait and its age begin: at its creation, if the log met it later than that, as after an adoption, a gap
// or a time without a daemon. For showing only, since decisions go by `taken_in`. A pod that `returned` after it was
// Lost has run in between, so its wait begins anew, as does that of one whose gates were lifted.
inline Time waiting_since(const PodSpec& pod, Time taken_in, bool returned) {
  // A creation time is cut to the second and comes from another clock, so the log's is better for a pod seen at once.
  constexpr Duration kSeenAtOnce = std::chrono::seconds(2);
  const bool was_met_late = pod.created != Time() && taken_in - pod.created > kSeenAtOnce;
  return was_met_late && !returned && !pod.was_gated ? pod.created : taken_in;
}

inline Time waiting_since(const PodRecord& pod) { return waiting_since(pod.spec, pod.taken_in, pod.returned); }

}  // namespace rota
