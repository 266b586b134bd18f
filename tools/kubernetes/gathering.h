#pragma once

#include <cstddef>

#include "tools/kubernetes/request.h"

namespace rota {

// Waking for each arrival of a burst costs more than the arrival itself. This says how long to let them gather, by the
// rate at which they have lately come.
class Gathering {
 public:
  static constexpr Duration kWindow = std::chrono::milliseconds(100);
  // Fewer in a window are no burst, and nothing waits.
  static constexpr std::size_t kFewestOfBurst = 30;

  void note(std::size_t arrivals, Monotonic::time_point now);
  // In a burst, the time that `batch` arrivals take, but no more than `longest`. Otherwise zero.
  Duration pause_for(std::size_t batch, Duration longest) const;

 private:
  Monotonic::time_point window_start_;
  std::size_t in_window_ = 0;
  double per_window_ = 0;  // As of the last whole one.
};

}  // namespace rota
