#include "replay/chronicle/outages.h"

#include <algorithm>
#include <utility>

namespace rota::chronicle {

bool ends_an_outage(const Frame& frame) {
  return std::ranges::any_of(frame.events, [](const Event& event) {
    return std::holds_alternative<Gap>(event) || std::holds_alternative<Away>(event);
  });
}

void OutageWatch::before_event(const State& state, const Event& event) {
  using Why = BlindSpan::Cause;
  if (const Gap* gap = std::get_if<Gap>(&event)) {
    outage_ = {state.seq + 1, {Why::Gap, before_frame_.value_or(state.time), state.time}, gap->cause};
  } else if (const Away* away = std::get_if<Away>(&event)) {
    // In the frame of a Gap, it only tells since when nothing is known.
    if (!outage_) outage_ = {state.seq + 1, {state.scheduler.observing ? Why::Unobserved : Why::Away, {}, state.time}};
    outage_->span.from = away->since;
  }
}

std::optional<Outage> OutageWatch::after_frame(const State& state) {
  before_frame_ = state.time;
  return std::exchange(outage_, std::nullopt);
}

}  // namespace rota::chronicle
