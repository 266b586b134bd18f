#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/devices/puzzle_bounds.h"

namespace rota::puzzle {

inline constexpr std::uint64_t kMostSteps = 100'000;

// Finds the first solution: by the demand chosen for each request, and then by the options taken for each demand.
class Search {
 public:
  struct Pick {
    Index request = 0;
    Index option = 0;
  };

  explicit Search(Puzzle& puzzle) : puzzle_(puzzle), bounds_(puzzle) {}

  // Every request must have a demand.
  bool run();

  // After a success.
  std::span<const Pick> picks() const { return picks_; }
  const Demand& demand_of(Index request) const { return puzzle_.demands[chosen_[request]]; }
  // After a failure.
  bool gave_up() const { return steps_ > kMostSteps; }
  bool asks_too_many() const { return asks_too_many_; }
  Index blamed_request() const { return blamed_; }

 private:
  static constexpr Index kOpen = ~Index{0};

  bool choose_from(Index request);
  bool fill_chosen();
  bool is_within_claim_limit();
  bool fill_greedily();
  bool fill(Index request, Index from, Index count);
  bool fill_after(Index request);
  bool may_finish(Index request, Index from, Index count);
  Need need_of(Index request) const;
  bool are_twins(Index earlier, Index later) const;
  void take(Index request, Index option);
  void give_back();

  Puzzle& puzzle_;
  Bounds bounds_;
  std::vector<Index> chosen_;  // A demand for each request, or kOpen.
  std::vector<Pick> picks_;
  std::vector<Need> needs_;
  std::uint64_t steps_ = 0;
  Index blamed_ = 0;
  bool asks_too_many_ = false;
};

}  // namespace rota::puzzle
