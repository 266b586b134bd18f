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

// Carries items, in order, from any thread to one that takes all that wait at once.
template <typename Item>
class Mailbox {
 public:
  struct Batch {
    std::vector<Item> items;
    Monotonic::time_point first_put;
  };

  void put(std::vector<Item> items) {
    {
      const std::lock_guard lock(mutex_);
      if (batch_.items.empty()) {
        batch_ = {std::move(items), Monotonic::now()};
      } else {
        std::ranges::move(items, std::back_inserter(batch_.items));
      }
    }
    filled_.notify_one();
  }

  // Sleeps until there is an item, `patience` is over, or a stop is requested.
  Batch take(Duration patience, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    filled_.wait_for(lock, stop, patience, [this] { return !batch_.items.empty(); });
    return std::exchange(batch_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any filled_;
  Batch batch_;
};

}  // namespace rota
