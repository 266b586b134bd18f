#pragma once

#include <cstdint>

#include "engine/projector/state.h"
#include "tests/simulation/seeded/dice.h"

namespace rota {

// Forecasts from whatever state a frame leaves, even in the middle of a decision. It has dice of its own, so that a
// seed plays the same with it as without.
class EstimateChecks {
 public:
  explicit EstimateChecks(std::uint64_t seed) : dice_(~seed) {}

  // Throws InvariantViolation unless a forecast is repeatable, ends, keeps the invariants, and leaves `state` alone.
  void now_and_then(const State& state);

 private:
  Dice dice_;
};

}  // namespace rota
