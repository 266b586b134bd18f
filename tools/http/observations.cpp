#include "tools/http/observations.h"

#include <algorithm>

#include "replay/views/waiting_since.h"

namespace rota {

void Observations::before_event(const State& state, Seq /*seq*/, const Event& event) {
  if (const auto* removed = std::get_if<QueueRemoved>(&event)) {
    const std::lock_guard lock(mutex_);
    waits_.erase(removed->path);
  }
  const auto* move = std::get_if<PodMoved>(&event);
  const Pod* pod = move != nullptr ? state.find_pod(move->pod) : nullptr;
  if (pod == nullptr || pod->app == nullptr) return;

  const std::lock_guard lock(mutex_);
  if (move->cause == Cause::BoundByOther && !move->late && !state.scheduler.observing) last_bind_by_other_ = state.time;
  if (move->to == PodState::Bound && pod->id == bound_unseen_) {
    add_wait(*pod, std::min(state.time, move->cluster_time.value_or(state.time)));
  }
  const bool first_node = move->to == PodState::Allocated && !pod->ever_allocated && move->cause != Cause::Adopted;
  if (!first_node || pod->spec.placeholder || pod->app->queue == nullptr) return;
  if (move->late) {
    bound_unseen_ = pod->id;
  } else {
    add_wait(*pod, state.time);
  }
}

void Observations::add_wait(const Pod& pod, Time until) {
  const double seconds = std::max(0.0, std::chrono::duration<double>(until - waiting_since(pod)).count());
  Waits& waits = waits_[pod.app->queue_path];
  ++waits.count;
  waits.seconds += seconds;
  for (std::size_t bucket = 0; bucket < waits.within.size(); ++bucket) {
    if (seconds <= Waits::kBoundsInSeconds[bucket]) ++waits.within[bucket];
  }
}

ByName<Observations::Waits> Observations::waits_by_queue() const {
  const std::lock_guard lock(mutex_);
  return waits_;
}

std::optional<Time> Observations::last_bind_by_other() const {
  const std::lock_guard lock(mutex_);
  return last_bind_by_other_;
}

}  // namespace rota
