#pragma once

#include <algorithm>
#include <condition_variable>
#include <iterator>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include "tools/kubernetes/gathering.h"
#include "tools/kubernetes/request.h"

namespace rota {

enum class Urgency : std::uint8_t { Urgent, Routine };

// Carries items, in order, from any thread to one that takes all that wait at once. While `capacity` items wait, those
// who put more are blocked, so it holds at most that many and one more put.
template <typename Item>
class Mailbox {
 public:
  struct Batch {
    std::vector<Item> items;
    Monotonic::time_point first_put;
  };

  // Lets go of all who are blocked, and drops what is put from then on. Declare it after the threads that put, so that
  // it is destroyed before they are joined.
  class Closer {
   public:
    explicit Closer(Mailbox& mailbox) : mailbox_(mailbox) {}
    Closer(const Closer&) = delete;
    Closer& operator=(const Closer&) = delete;
    ~Closer() {
      const std::lock_guard lock(mailbox_.mutex_);
      mailbox_.is_closed_ = true;
      mailbox_.emptied_.notify_all();
    }

   private:
    Mailbox& mailbox_;
  };

  static constexpr std::size_t kUsualCapacity = 65'536;

  // Batches of nothing but routine items are at least `routine_interval` apart, and further in a burst, unless they
  // fill it.
  explicit Mailbox(std::size_t capacity = kUsualCapacity, Duration routine_interval = std::chrono::milliseconds(10))
      : capacity_(capacity), routine_interval_(routine_interval) {}

  // The taker must never wait for a thread that is blocked here.
  void put(std::vector<Item> items, Urgency urgency = Urgency::Urgent) {
    {
      std::unique_lock lock(mutex_);
      emptied_.wait(lock, [this] { return is_closed_ || batch_.items.size() < capacity_; });
      if (is_closed_) return;
      if (batch_.items.size() + items.size() >= capacity_) urgency = Urgency::Urgent;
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

  // Makes a batch due at once, even an empty one. It never blocks.
  void ring() {
    {
      const std::lock_guard lock(mutex_);
      is_urgent_ = true;
    }
    filled_.notify_one();
  }

  // Sleeps until a batch is due, `patience` is over, or a stop is requested.
  Batch take(Duration patience, const std::stop_token& stop) {
    const Monotonic::time_point deadline = Monotonic::now() + patience;
    std::unique_lock lock(mutex_);
    if (!filled_.wait_until(lock, stop, deadline, [this] { return is_urgent_ || !batch_.items.empty(); })) return {};
    const Duration interval = std::max(routine_interval_, gathering_.pause_for(kBatchInBurst, kLongestInBurst));
    filled_.wait_until(lock, stop, std::min(deadline, last_taken_ + interval), [this] { return is_urgent_; });
    last_taken_ = Monotonic::now();
    gathering_.note(batch_.items.size(), last_taken_);
    is_urgent_ = false;
    emptied_.notify_all();
    return std::exchange(batch_, {});
  }

 private:
  static constexpr std::size_t kBatchInBurst = 128;
  static constexpr Duration kLongestInBurst = std::chrono::milliseconds(50);

  std::size_t capacity_;
  Duration routine_interval_;
  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::condition_variable emptied_;
  Batch batch_;
  bool is_closed_ = false;
  bool is_urgent_ = false;
  Monotonic::time_point last_taken_;
  Gathering gathering_;
};

}  // namespace rota
