#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "replay/log/log_reader.h"

namespace rota {

// Replays for `?at=`, one at a time. It keeps the last state for a while, since a page asks several things about one
// moment. Any thread may use it.
class PastStates {
 public:
  // Throws what the reader does.
  std::shared_ptr<const State> at(const LogReader& log, const Point& point);

  // Call it now and then.
  void forget_if_idle();

 private:
  std::mutex mutex_;
  std::shared_ptr<const State> kept_;
  std::chrono::steady_clock::time_point used_;
};

}  // namespace rota
