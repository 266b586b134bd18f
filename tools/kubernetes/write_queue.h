#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "engine/journal/ports.h"
#include "tools/kubernetes/request.h"

namespace rota {

// Most urgent first. A pod with a device claim passes through the first three backwards, so that in a burst the pods
// that have begun are finished first.
enum class WriteLane : std::uint8_t { Bind, Claim, NewClaim, Change, Condition, Event };

WriteLane lane_of(const Action& action);

struct RateLimit {
  double per_second = 0;  // 0 is no limit.
  double burst = 1;
};

// Decides which write goes next. Each lane has its own bound on the writes in flight. A lane yields to those above it,
// but a write that has waited long gets a small share even so. Events go only while no bind is about.
class WriteQueue {
 public:
  using Instant = Monotonic::time_point;

  struct Write {
    Effect effect;
    Instant queued;
  };

  static constexpr std::array kMostInFlight{32, 32, 32, 16, 8, 2};
  static constexpr Duration kLongestYield = std::chrono::milliseconds(250);
  static constexpr Duration kQuietBeforeEvents = std::chrono::milliseconds(10);
  static constexpr std::size_t kMostEvents = 4096;  // Past it, the oldest is dropped.

  void limit(RateLimit limit);
  // Takes any number of writes but Events: the loop has only one of a sort under way for an object, which bounds them.
  void push(Effect effect, Instant now);
  // A write that may start. It is in flight until finished() is called for its lane.
  std::optional<Write> pop(Instant now);
  void finished(WriteLane lane, Instant now);
  // After pop() gave nothing: when it may give something, even if no write is pushed or finishes.
  std::optional<Instant> next_chance(Instant now) const;

 private:
  // From when the lane's first write may start, whatever the rate. Unset if it waits for another write to finish.
  std::optional<Instant> ready_at(std::size_t lane) const;
  double tokens_at(Instant now) const;

  std::array<std::deque<Write>, kMostInFlight.size()> waiting_;
  std::array<int, kMostInFlight.size()> in_flight_{};
  Instant last_bind_;
  std::uint64_t popped_ = 0;
  RateLimit limit_;
  double tokens_ = 0;
  Instant counted_;  // When there were `tokens_`.
};

}  // namespace rota
