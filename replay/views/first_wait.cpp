#include "replay/views/first_wait.h"

#include "replay/views/waiting_since.h"

namespace rota {

std::optional<Duration> FirstWaits::ended_by(const PodMoved& move, const Pod& pod, Time now) {
  if (pod.id == bound_unseen_) {
    bound_unseen_ = PodId::None;
  } else {
    const bool gets_first_node = move.to == PodState::Allocated && !pod.ever_allocated && move.cause != Cause::Adopted;
    if (!gets_first_node || pod.app == nullptr || pod.spec.placeholder) return std::nullopt;
    if (move.late) {
      bound_unseen_ = pod.id;
      return std::nullopt;
    }
  }
  const Time since = waiting_since(pod);
  return end_of_wait(since, now, move.cluster_time) - since;
}

}  // namespace rota
