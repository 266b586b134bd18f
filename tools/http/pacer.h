#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <utility>

namespace rota {

// The processor time that one thread has used.
using ThreadClock = std::function<std::chrono::nanoseconds()>;

// Any thread may read it.
ThreadClock clock_of_this_thread();

// Keeps long views out of the way of busy scheduling. No priority is low enough for that: the threads that schedule,
// commit and fold need every processor of a small machine. A view is given up, and not paused, so that it holds no lock
// while it waits, and shows the state after the wait.
class Pacer {
 public:
  using Sleep = std::function<void(std::chrono::nanoseconds)>;

  Pacer(ThreadClock scheduler, ThreadClock own, Sleep sleep)
      : scheduler_(std::move(scheduler)), own_(std::move(own)), sleep_(std::move(sleep)) {}

  // The job may be begun again, so it must have no effect until its views are done. Once it has lost half a second,
  // what it has `lost` in a line included, it runs to its end whatever happens.
  void run(const std::function<void()>& job, std::chrono::nanoseconds lost, const std::stop_token& stop) const;

 private:
  bool run_unless_busy(const std::function<void()>& job) const;

  ThreadClock scheduler_;
  ThreadClock own_;
  Sleep sleep_;
};

}  // namespace rota
