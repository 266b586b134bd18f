#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "tools/http/log_source.h"

namespace rota {

// Replays for `?at=`, one at a time. It keeps the last state for a while, since a page asks several things about one
// moment, and then about one a little later. Any thread may use it.
class PastStates {
 public:
  // Throws what the source's reader does.
  void look(const LogSource& source, const Point& point, const std::function<void(const State&)>& at_state);

  // Call it now and then.
  void forget_if_idle();

 private:
  void move_to(const LogSource& source, const LogReader& log, Seq seq);

  std::mutex turn_mutex_;  // Held by whoever chooses the state, until they have begun to look at it.
  std::chrono::steady_clock::time_point used_;
  std::shared_mutex state_mutex_;
  std::unique_ptr<State> kept_;  // Changing it takes both locks.
};

}  // namespace rota
