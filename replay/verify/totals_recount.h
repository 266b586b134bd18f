#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// Counts the cluster's cumulative totals from the events alone. The invariant checker cannot: what they count has
// left the state.
class TotalsRecount {
 public:
  explicit TotalsRecount(const State& base);

  void add(const Frame& frame);

  // A sentence for each total on which the state disagrees.
  std::vector<std::string> differences(const State& state) const;

 private:
  void add_move(const PodMoved& move);

  std::unordered_map<PodId, bool> ever_allocated_;  // Of each live pod that is ours and no placeholder.
  Totals totals_;
  std::int64_t nodes_removed_;
  std::int64_t gaps_;
};

}  // namespace rota
