#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>

#include "replay/estimate/estimates.h"
#include "replay/log/log_reader.h"

namespace rota {

// Where a forecast starts.
struct Outset {
  Seq seq = 0;              // The end of a frame.
  Time now;                 // The state's own time counts if that is later.
  bool is_present = false;  // Of a log that is being written.

  // Throws PointOutsideLog. `now` is the wall clock's.
  static Outset of(const LogReader& log, const std::optional<Point>& at, Time now);
  State state_in(const LogReader& log) const;
};

// The processor time that the calling thread has used.
std::chrono::nanoseconds thread_time();

// For ForecastOptions::may_go_on. Steps differ in cost, so their number alone does not bound the time.
std::function<bool()> within_time_limit(std::stop_token stop = {});

// Shares forecasts among the readers of one log. Each loads a state of its own, so it holds up nobody else. Any thread
// may use it.
class Estimator {
 public:
  using WorkClock = std::function<std::chrono::nanoseconds()>;

  explicit Estimator(std::stop_token stop = {}, WorkClock work_clock = thread_time)
      : stop_(std::move(stop)), work_clock_(std::move(work_clock)) {}

  // Forecasts of the present get a tenth of one processor. Past that share, the answer is of an earlier state.
  std::shared_ptr<const Estimates> at(const LogReader& log, const Outset& outset);

 private:
  struct Kept {
    std::mutex mutex;  // Held during a forecast, so that those who come meanwhile share it.
    std::shared_ptr<const Estimates> estimates;
  };

  std::shared_ptr<const Estimates> work_out(const LogReader& log, const Outset& outset) const;

  std::stop_token stop_;
  WorkClock work_clock_;
  Kept past_;
  Time past_asked_;  // Each of these two times is guarded by the mutex above it.
  Kept present_;
  Time paid_for_at_;  // When the share will have covered the work done so far.
};

}  // namespace rota
