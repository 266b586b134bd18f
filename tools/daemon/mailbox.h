#pragma once

#include <algorithm>
#include <condition_variable>
#include <iterator>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include "tools/kubernetes/request.h"

namespace rota {

enum class Urgency : std::uint8_t { Urgent, Routine };

// Carries items, in order, from any thread to one that takes all that wait at once.
template <typename Item>
class Mailbox {
 public:
  struct Batch {
    std::vector<Item> items;
    Monotonic::time_point first_put;
  };

  // Batches of nothing but routine items are at least `routine_interval` apart.
  explicit Mailbox(Duration routine_interval = std::chrono::milliseconds(10)) : routine_interval_(routine_interval) {}

  void put(std::vector<Item> items, Urgency urgency = Urgency::Urgent) {
    {
      const std::lock_guard lock(mutex_);
      is_urgent_ = is_urgent_ || urgency == Urgency::Urgent;
      if (batch_.items.empty()) {
        batch_ = {std::move(items), Monotonic::now()};
      } else {
        std::ranges::move(items, std::back_inserter(batch_.items));
        if (urgency == Urgency::Routine) return;
      }
    }
    filled_.notify_one();
  }

  // Sleeps until a batch is due, `patience` is over, or a stop is requested.
  Batch take(Duration patience, const std::stop_token& stop) {
    const Monotonic::time_point deadline = Monotonic::now() + patience;
    std::unique_lock lock(mutex_);
    if (!filled_.wait_until(lock, stop, deadline, [this] { return !batch_.items.empty(); })) return {};
    filled_.wait_until(lock, stop, std::min(deadline, last_taken_ + routine_interval_), [this] { return is_urgent_; });
    last_taken_ = Monotonic::now();
    is_urgent_ = false;
    return std::exchange(batch_, {});
  }

 private:
  Duration routine_interval_;
  std::mutex mutex_;
  std::condition_variable_any filled_;
  Batch batch_;
  bool is_urgent_ = false;
  Monotonic::time_point last_taken_;
};

}  // namespace rota
