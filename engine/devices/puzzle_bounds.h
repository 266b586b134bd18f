#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/devices/puzzle.h"

namespace rota::puzzle {

// So many more of these options.
struct Need {
  Range options;
  Index count = 0;
};

// Proves by counting that needs cannot be met, so that the search does not find that out by trying every choice.
class Bounds {
 public:
  explicit Bounds(Puzzle& puzzle) : puzzle_(puzzle) {}

  // False is certain. It leaves the puzzle as it was.
  bool may_meet(std::span<const Need> needs);
  // How many options and edges it has looked at since the last call.
  std::uint64_t take_work() { return std::exchange(work_, 0); }

 private:
  static constexpr Index kNone = ~Index{0};

  // From a need to a meter.
  struct Edge {
    Index need = 0;
    Index meter = 0;
    bool is_used = false;
    Index next_of_meter = kNone;
  };

  struct Sink {
    Index first_edge = kNone;
    Index slots = 0;
    Amount least_draw = 0;
  };

  struct Source {
    Range viable;
    Range edges;
    Index count = 0;  // What it must draw from the family.
    bool is_visited = false;
  };

  bool has_enough(std::span<const Need> needs);
  bool list_viable(std::span<const Need> needs);
  bool has_value_for(Index knot, std::span<const Pin> pins, std::span<const Need> needs);
  bool family_suffices(Index family, std::span<const Need> needs);
  // Returns the least that the need draws from the family in all.
  Amount add_edges(Index need, Index count, Index family);
  bool augment(Index need);

  Puzzle& puzzle_;
  std::uint64_t work_ = 0;
  std::vector<Index> viable_;
  std::vector<Index> families_;
  std::vector<Source> sources_;
  std::vector<Edge> edges_;
  std::vector<Sink> sinks_;  // By meter.
  std::vector<Index> touched_;
};

}  // namespace rota::puzzle
