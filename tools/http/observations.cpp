#include "tools/http/observations.h"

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
  const std::optional<Duration> wait = first_waits_.ended_by(*move, *pod, state.time);
  if (wait && pod->app->queue != nullptr) add_wait(*pod, *wait);
}

void Observations::add_wait(const Pod& pod, Duration wait) {
  const double seconds = std::chrono::duration<double>(wait).count();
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
