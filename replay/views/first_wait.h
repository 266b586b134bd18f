#pragma once

#include <algorithm>
#include <optional>

#include "engine/projector/state.h"

// When a pod's wait for a node ends. Another scheduler may have bound it long before the log gave it its node.

namespace rota {

// `bound` is the cluster's time for the bind, if that is known.
inline Time end_of_wait(Time waiting_since, Time allocated, std::optional<Time> bound) {
  return std::max(waiting_since, std::min(allocated, bound.value_or(allocated)));
}

// Measures how long each real pod waited for its first node. One that came with its node has no such wait.
class FirstWaits {
 public:
  // Set once for each pod. It must hear a pod's moves to Allocated and to Bound, each before it is applied.
  std::optional<Duration> ended_by(const PodMoved& move, const Pod& pod, Time now);
  // Whether the next move may end a wait, although it gives no pod a node.
  bool awaits_bind() const { return bound_unseen_ != PodId::None; }

 private:
  PodId bound_unseen_{};  // Its next move says when.
};

}  // namespace rota
