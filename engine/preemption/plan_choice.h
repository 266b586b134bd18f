#pragma once

#include <optional>
#include <utility>

#include "engine/preemption/victim_search.h"

namespace rota {

// Work that needs more goes on in the next turn.
inline constexpr std::size_t kPreemptionStepsPerTurn = 40'000;

// The least harmful plan that one rule allows, over all the ways in which an asker's devices may count. Like its
// VictimSearch, it serves one lane's askers in turn, and must not outlive the scheduling pass.
class PlanChoice {
 public:
  struct Steps {
    std::size_t all = 0;
    std::size_t in_vain = 0;
  };

  PlanChoice(const Decisions& decisions, Clearance& clearance, VictimIndex& index, PreemptionRule rule,
             bool spares_the_slow)
      : decisions_(decisions), clearance_(clearance), index_(index), rule_(rule), spares_the_slow_(spares_the_slow) {}

  PreemptionRule rule() const { return rule_; }
  std::optional<PreemptionPlan> plan(const Group& askers);
  // Those of its searches, since this was last asked.
  Steps take_steps() { return std::exchange(steps_, {}); }

 private:
  std::optional<PreemptionRight> right_to(const Group& askers, const Resources& request) const;
  std::optional<PreemptionPlan> find_plan(const Group& askers, PreemptionRight& right, VictimSearch& search);
  // One of the groups that lose their minimum, and whose extras the right does not reach; or None.
  GroupId find_group_beyond_reach(const Victims& victims, PreemptionRight right) const;

  const Decisions& decisions_;
  Clearance& clearance_;
  VictimIndex& index_;
  PreemptionRule rule_;
  bool spares_the_slow_;
  VictimSearch search_{decisions_, clearance_, index_};
  Steps steps_;
};

}  // namespace rota
