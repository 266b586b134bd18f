#include "tools/http/past_states.h"

namespace rota {

std::shared_ptr<const State> PastStates::at(const LogReader& log, const Point& point) {
  const Seq seq = log.resolve(point);
  const std::lock_guard lock(mutex_);
  if (!kept_ || kept_->seq != seq) {
    kept_.reset();
    kept_ = std::make_shared<const State>(log.state_at(point));
  }
  used_ = std::chrono::steady_clock::now();
  return kept_;
}

void PastStates::forget_if_idle() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && std::chrono::steady_clock::now() - used_ > std::chrono::minutes(1)) kept_.reset();
}

}  // namespace rota
