#include "replay/estimate/estimator.h"

#include <algorithm>
#include <ctime>

#include "engine/estimate/forecast.h"

namespace rota {
namespace {

constexpr auto kLongestForecast = std::chrono::seconds(20);
constexpr int kTurnsBetweenLooksAtTheClock = 64;
constexpr Duration kLongestLine = std::chrono::minutes(1);  // For which a reader waits behind others.
constexpr int kRestPerWork = 10;
// The share of this long may be used in advance, so that a small cluster's answers are never old.
constexpr Duration kAdvance = std::chrono::seconds(10);

}  // namespace

Outset Outset::of(const LogReader& log, const std::optional<Point>& at, Time now) {
  if (!at) {
    const bool is_present = log.has_writer();
    return {log.info().last_seq, is_present ? now : Time(), is_present};
  }
  const Time* const time = std::get_if<Time>(&*at);
  return {log.resolve(*at), time != nullptr ? *time : Time()};
}

State Outset::state_in(const LogReader& log) const {
  return log.state_at(seq == log.info().last_seq ? std::nullopt : std::optional<Point>(seq));
}

std::chrono::nanoseconds thread_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

std::function<bool()> within_time_limit(std::stop_token stop) {
  return [stop = std::move(stop), end = thread_time() + kLongestForecast, turns = 0]() mutable {
    return !stop.stop_requested() && (++turns % kTurnsBetweenLooksAtTheClock != 0 || thread_time() < end);
  };
}

std::shared_ptr<const Estimates> Estimator::at(const LogReader& log, const Outset& outset) {
  Kept& kept = outset.is_present ? present_ : past_;
  const std::lock_guard lock(kept.mutex);
  const Estimates* const last = kept.estimates.get();
  if (!outset.is_present) {
    if (last == nullptr || last->seq != outset.seq || past_asked_ != outset.now) kept.estimates = work_out(log, outset);
    past_asked_ = outset.now;
    return kept.estimates;
  }
  if (last != nullptr && outset.now < last->from - kLongestLine) {
    paid_for_at_ = {};  // The clock has been set back.
  } else if (last != nullptr) {
    const bool is_good = last->seq >= outset.seq && outset.now < last->good_until;
    if (is_good || paid_for_at_ > outset.now + kAdvance) return kept.estimates;
  }
  const std::chrono::nanoseconds began = work_clock_();
  kept.estimates = work_out(log, outset);
  const auto work = std::chrono::ceil<Duration>(work_clock_() - began);
  paid_for_at_ = std::max(paid_for_at_, outset.now) + kRestPerWork * work;
  return kept.estimates;
}

std::shared_ptr<const Estimates> Estimator::work_out(const LogReader& log, const Outset& outset) const {
  State state = outset.state_in(log);
  const Time now = std::max(state.time, outset.now);
  return std::make_shared<const Estimates>(
      estimate_starts(std::move(state), {.now = now, .may_go_on = within_time_limit(stop_)}));
}

}  // namespace rota
