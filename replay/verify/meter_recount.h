#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

struct MeterRecord;

// Recounts accounts and budgets from each pod's time on a node, where the fold only follows totals. Budgets must agree
// exactly. Accounts are worked out in closed form, and so may differ by the rounding of their ticks.
class MeterRecount {
 public:
  explicit MeterRecount(const State& base);

  // Before and after the frame is applied.
  void before(const State& state, const Frame& frame);
  void after(const State& state, const Frame& frame);

  // A sentence for each on which the state disagrees.
  std::vector<std::string> differences(const State& state) const;

 private:
  using Owner = std::pair<std::string, std::string>;  // A queue, and a user or none.
  using Key = std::pair<Owner, std::string>;          // With a resource.

  // By pods that have left.
  struct Spent {
    Time since;
    Amount sum = 0;
  };
  struct Decayed {
    Time since;  // Its half-life has been the same from then on.
    Time as_of;
    double sum = 0;
    double slack = 0;
  };

  void add_stint(const MeterRecord& meter, const Pod& pod, Time end, Time now);
  // Takes what pods that have left used from the state: for accounts whose past the events do not give.
  void trust_accounts(const State& state, const std::set<Owner>& owners);

  std::map<Key, Spent> spent_;
  std::map<Key, Decayed> decayed_;
  std::set<Owner> to_trust_;
};

}  // namespace rota
