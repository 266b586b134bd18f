#include "tools/kubernetes/gathering.h"

#include <algorithm>

namespace rota {

void Gathering::note(std::size_t arrivals, Monotonic::time_point now) {
  in_window_ += arrivals;
  const std::chrono::duration<double> elapsed = now - window_start_;
  if (elapsed < kWindow) return;
  per_window_ = static_cast<double>(in_window_) * (kWindow / elapsed);
  window_start_ = now;
  in_window_ = 0;
}

Duration Gathering::pause_for(std::size_t batch, Duration longest) const {
  if (per_window_ < kFewestOfBurst) return Duration::zero();
  return std::min(std::chrono::floor<Duration>(kWindow * static_cast<double>(batch) / per_window_), longest);
}

}  // namespace rota
