#include "engine/preemption/plan_choice.h"

#include <ranges>

#include "engine/preemption/device_demands.h"

namespace rota {
namespace {

// Devices may cost more than was asked for, which shows only once the victims have left theirs.
Resources with_charge(Placer& placer, Resources request, const PreemptionPlan& plan) {
  Paper paper(placer, nullptr);
  paper.remove(plan.victims);
  Resources charge;
  for (const Assignment& each : plan.placement.assignments) {
    paper.look_ahead(*each.node, *each.pod);
    charge += each.pod->request() + placer.choose_devices(*each.pod, *each.node)->extra;
    paper.add(*each.pod, *each.node);
  }
  request.raise_to(charge);
  return request;
}

bool covers(std::optional<PreemptionRight> right_to_charge, const Victims& victims) {
  if (!right_to_charge) return false;
  for (const Victim* victim : victims) right_to_charge->take(*victim);
  return !right_to_charge->lacks_headroom();
}

}  // namespace

std::optional<PreemptionRight> PlanChoice::right_to(const Group& askers, const Resources& request) const {
  std::optional<PreemptionRight> right =
      PreemptionRight::make(rule_, askers.first(), request, decisions_.settled, index_);
  if (right && spares_the_slow_) right->spare_the_slow();
  return right;
}

std::optional<PreemptionPlan> PlanChoice::plan(const Group& askers) {
  const std::vector<DeviceDemand> demands = find_device_demands(decisions_, askers);
  if (demands.empty()) {
    std::optional<PreemptionRight> right = right_to(askers, askers.request());
    return right ? find_plan(askers, *right, search_) : std::nullopt;
  }
  std::optional<PreemptionPlan> best;
  Harm least;
  for (const DeviceDemand& demand : demands) {
    std::optional<PreemptionRight> right = right_to(askers, demand.request);
    if (!right || must_wait_its_turn(demand, askers, clearance_.preemptors())) continue;
    right->protect(demand.request - askers.request());
    Placer::Trial terms(decisions_.placer);
    terms.follow(demand.rule);
    // What a search remembers holds for one rule alone.
    VictimSearch own(decisions_, clearance_, index_);
    std::optional<PreemptionPlan> found = find_plan(askers, *right, demands.size() == 1 ? search_ : own);
    if (!found || !covers(right_to(askers, with_charge(decisions_.placer, demand.request, *found)), found->victims))
      continue;
    if (const Harm harm = harm_of_all(found->victims, *right); !best || harm < least) {
      best = std::move(found);
      least = harm;
    }
  }
  return best;
}

std::optional<PreemptionPlan> PlanChoice::find_plan(const Group& askers, PreemptionRight& right, VictimSearch& search) {
  std::optional<PreemptionPlan> found = search.plan(askers, right);
  std::size_t effort = search.take_effort();
  // The search does not see that a group's minimum takes its extras along, which the right may not allow.
  while (found) {
    const GroupId beyond_reach = find_group_beyond_reach(found->victims, right);
    if (beyond_reach == GroupId::None) break;
    right.spare_minimum_of(beyond_reach);
    VictimSearch again(decisions_, clearance_, index_);
    found = effort < kPreemptionStepsPerTurn ? again.plan(askers, right) : std::nullopt;
    effort += again.take_effort();
  }
  steps_.all += effort;
  if (!found) steps_.in_vain += effort;
  return found;
}

GroupId PlanChoice::find_group_beyond_reach(const Victims& victims, PreemptionRight right) const {
  const Victims all = index_.with_extras(victims);
  if (all.size() == victims.size()) return GroupId::None;
  for (const Victim* victim : victims) right.take(*victim);
  for (const Victim* extra : all | std::views::drop(victims.size())) {
    if (!right.allows(*extra)) return extra->first().group_id;
    right.take(*extra);
  }
  return GroupId::None;
}

}  // namespace rota
