#include <algorithm>

#include "engine/preemption/victim_search.h"

// The part of VictimSearch that is for groups which ask for a topology.

namespace rota {
namespace {

// Once they are used up, it takes the best plan so far. If there is none it goes on, but without backtracking.
constexpr std::size_t kStepsForAllDomains = 5 * kStepsPerPlan;

// The least harmful plan so far. Of equals, that of the earlier domain wins.
class BestPlan {
 public:
  explicit BestPlan(const PreemptionRight& right) : right_(right) {}

  bool exists() const { return plan_.has_value(); }
  bool is_harmless() const { return plan_ && plan_->victims.empty(); }
  std::optional<Harm> to_beat_in(std::size_t domain) const {
    Harm harm = harm_;
    if (domain < domain_) ++harm.run_time;
    return plan_ ? std::optional(harm) : std::nullopt;
  }

  void offer(std::optional<PreemptionPlan> plan, std::size_t domain) {
    if (!plan) return;
    const Harm harm = harm_of_all(plan->victims, right_);
    if (plan_ && harm >= *to_beat_in(domain)) return;
    plan_ = std::move(plan);
    harm_ = harm;
    domain_ = domain;
  }
  std::optional<PreemptionPlan> take() { return std::move(plan_); }

 private:
  const PreemptionRight& right_;
  std::optional<PreemptionPlan> plan_;
  Harm harm_;
  std::size_t domain_ = 0;
};

}  // namespace

std::optional<PreemptionPlan> VictimSearch::plan_by_domain(const Group& askers, const GangSets& gang,
                                                           const PreemptionRight& right) {
  const std::vector<const Region*> domains = hopeful_domains(askers, gang.sets.front(), right);
  const std::size_t most_steps = effort_.steps + kStepsForAllDomains;
  BestPlan best(right);
  for (const bool across_nodes : {false, true}) {
    if (across_nodes && !may_gain_across_nodes(askers, best.exists())) break;
    for (std::size_t index = 0; index < domains.size() && !best.is_harmless(); ++index) {
      const bool is_spent = effort_.steps >= most_steps;
      if (is_spent && (best.exists() || across_nodes)) break;
      assigned_ = {domains[index], gang.sets.size() == 1 && gang.others.empty(), !is_spent};
      effort_.bound = effort_.steps + (is_spent ? 0 : kStepsPerPlan);
      best.offer(across_nodes ? plan_across_nodes(askers, right, best.to_beat_in(index)) : plan_by_node(askers, right),
                 index);
      searches_.clear();
    }
  }
  assigned_ = {};
  return best.take();
}

}  // namespace rota
