#pragma once

#include <exception>
#include <mutex>
#include <stop_token>
#include <utility>

namespace rota {

// Ends work when a stop is requested, or when a thread that it needs has failed. Safe on any thread.
class Ending {
 public:
  explicit Ending(const std::stop_token& stop) : on_stop_(stop, Relay{&end_}) {}

  std::stop_token token() const { return end_.get_token(); }
  bool has_come() const { return end_.stop_requested(); }

  // Only the first failure is kept, since later ones tend to follow from it.
  void fail(std::exception_ptr failure) {
    {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::move(failure);
    }
    end_.request_stop();
  }

  bool has_failed() const {
    const std::lock_guard lock(mutex_);
    return failure_ != nullptr;
  }

  void rethrow_failure() const {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Relay {
    std::stop_source* end;
    void operator()() const { end->request_stop(); }
  };

  std::stop_source end_;
  std::stop_callback<Relay> on_stop_;
  mutable std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace rota
