#include "tools/http/past_states.h"

#include "replay/log/fold.h"

namespace rota {
namespace {

// Folding this many events takes about as long as loading a snapshot.
constexpr Seq kLongestStepForward = 100'000;

}  // namespace

void PastStates::look(const LogSource& source, const Point& point, const std::function<void(const State&)>& at_state) {
  std::unique_lock turn(turn_mutex_);
  source.read([&](const LogReader& log) { move_to(source, log, log.resolve(point)); });
  used_ = std::chrono::steady_clock::now();
  const std::shared_lock lock(state_mutex_);
  turn.unlock();
  at_state(*kept_);
}

void PastStates::move_to(const LogSource& source, const LogReader& log, Seq seq) {
  if (kept_ && kept_->seq == seq) return;
  const std::unique_lock lock(state_mutex_);
  // A replay that fails must leave nothing behind.
  std::unique_ptr<State> state = std::move(kept_);
  if (state && state->seq >= log.view().base.seq && state->seq < seq && seq - state->seq <= kLongestStepForward) {
    fold_until(log.view(), *state, seq);
  } else {
    state.reset();
    state = std::make_unique<State>(source.state_at(log, seq));
  }
  kept_ = std::move(state);
}

void PastStates::forget_if_idle() {
  if (std::try_lock(turn_mutex_, state_mutex_) != -1) return;
  const std::scoped_lock lock(std::adopt_lock, turn_mutex_, state_mutex_);
  if (std::chrono::steady_clock::now() - used_ > std::chrono::minutes(1)) kept_.reset();
}

}  // namespace rota
