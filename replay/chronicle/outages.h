#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "engine/projector/state.h"

namespace rota::chronicle {

// A time of which a log knows nothing, or learnt only afterwards.
struct BlindSpan {
  // Pods that ran on while the daemon was Away are accounted for, so only the other causes leave time uncovered.
  // Beside an observer that is away, another scheduler goes on Unobserved.
  enum class Cause : std::uint8_t { BeforeLog, Gap, AfterLog, Away, Unobserved };

  Cause cause{};
  Time from;
  Time to;

  bool operator==(const BlindSpan&) const = default;
  static auto fields(auto& self) { return std::tie(self.cause, self.from, self.to); }
};

struct Outage {
  Seq seq = 0;  // Of the event that tells of it, at its end.
  BlindSpan span;
  std::string_view reason;  // For a Gap.

  static auto fields(auto& self) { return std::tie(self.seq, self.span, self.reason); }
};

// Whether it has a Gap or an Away.
bool ends_an_outage(const Frame& frame);

// Works out the outages of a fold.
class OutageWatch {
 public:
  OutageWatch() = default;
  // For the frames that follow `state`.
  explicit OutageWatch(const State& state) : before_frame_(state.seq > 0 ? std::optional(state.time) : std::nullopt) {}

  void before_event(const State& state, const Event& event);
  // The one that this frame ends, if any. It is valid while the frame is.
  std::optional<Outage> after_frame(const State& state);

 private:
  std::optional<Time> before_frame_;  // The time of the last whole frame.
  std::optional<Outage> outage_;
};

}  // namespace rota::chronicle

template <>
inline constexpr auto rota::kNames<rota::chronicle::BlindSpan::Cause> =
    rota::names("BeforeLog", "Gap", "AfterLog", "Away", "Unobserved");
