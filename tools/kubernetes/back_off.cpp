#include "tools/kubernetes/back_off.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

namespace rota {

Duration BackOff::next(Duration retry_after) {
  const Duration delay = jittered(ceiling_);
  ceiling_ = std::min(2 * ceiling_, kLongest);
  return std::max(delay, retry_after);
}

Duration jittered(Duration duration) {
  thread_local std::minstd_rand chance(std::random_device{}());
  return Duration(std::uniform_int_distribution(duration.count() / 2, duration.count())(chance));
}

bool sleep_for(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace rota
