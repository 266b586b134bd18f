#include "tools/daemon/engine_clock.h"

#include <algorithm>

namespace rota {

Time EngineClock::read(Time wall, Monotonic::time_point instant) {
  const std::lock_guard lock(mutex_);
  const Time least = anchor_ + std::chrono::floor<Duration>((instant - anchored_at_) / 10 * 9);
  if (wall < least) return least;
  anchor_ = wall;
  anchored_at_ = instant;
  return wall;
}

void EngineClock::never_before(Time time, Monotonic::time_point instant) { read(time, instant); }

Duration EngineClock::time_until(std::optional<Time> time) {
  constexpr Duration kLongestSleep = std::chrono::minutes(1);
  if (!time) return kLongestSleep;
  const Time present = now();
  return std::clamp(*time, present, present + kLongestSleep) - present;
}

}  // namespace rota
