#include "engine/preemption/right.h"

#include <algorithm>
#include <utility>

#include "engine/preemption/claim_heirs.h"
#include "engine/queues/held_quota.h"
#include "engine/queues/priority.h"

namespace rota {

Amount PreemptionRight::Overdraft::eased_by(const Victim& victim) const {
  const std::vector<Usage*>& accounts = victim.first().app->accounts;
  return std::ranges::find(accounts, account) != accounts.end() ? victim.request.get(resource) : 0;
}

std::optional<PreemptionRight> PreemptionRight::make(PreemptionRule rule, const Pod& asker, const Resources& request,
                                                     const SettledUsage& settled, VictimIndex& index) {
  PreemptionRight right(rule, asker, settled, index);
  if (rule == PreemptionRule::DaemonSet) return right;
  if (rule == PreemptionRule::WithinQueue && !right.fence_->policy().preempts_within_queue) return std::nullopt;
  const PaperUsage paper = without_own_holds(settled.paper(), asker, request);
  if (rule == PreemptionRule::Guarantee) {
    right.entitled_ = find_entitling_queue(*asker.app->queue, request, paper);
    if (right.entitled_ == nullptr) return std::nullopt;
    const auto is_fence = [&](const Queue& queue) {
      return queue.parent == nullptr || queue.policy().preemption == PreemptionPolicy::Fence ||
             request.first_over(queue.quota().max, paper.allocated(queue.usage));
    };
    while (!is_fence(*right.fence_)) right.fence_ = right.fence_->parent;
  }
  // No victim frees a slot for certain, since its application may live on.
  const std::optional<Shortfall> limit =
      settled.find_shortfall(*asker.app, beyond_holds(asker, request), LimitsMeant::AllButQueueMaxima);
  if (limit && (rule == PreemptionRule::Guarantee || limit->resource.empty())) return std::nullopt;
  right.find_overdrafts(request, paper);
  return right;
}

void PreemptionRight::find_overdrafts(const Resources& request, const PaperUsage& paper) {
  visit_ceilings(*asker_->app, [&](const Ceiling& ceiling) {
    const Resources used = paper.allocated(*ceiling.usage);
    ceiling.max->for_each([&](std::string_view resource, Amount max) {
      const Amount asked = request.get(resource);
      if (asked <= 0 || used.get(resource) + asked <= max) return;
      overdrafts_.push_back({ceiling.usage, resource, used.get(resource) + asked - max});
      protected_.set(resource, asked);
    });
    return false;
  });
}

template <typename Visit>
void PreemptionRight::visit_guarantees(const Queue& leaf, Visit visit) {
  if (rule_ != PreemptionRule::Guarantee) return;
  const Queue& shared = shared_ancestor(leaf, *asker_->app->queue);
  for (const Queue* queue = &leaf; queue != &shared; queue = queue->parent) {
    const Resources& guaranteed = queue->quota().guaranteed;
    if (guaranteed.empty()) continue;
    const auto [entry, is_new] = surpluses_.try_emplace(queue);
    if (is_new) entry->second.left = settled_->paper().allocated(queue->usage) - settled_->overdue(*queue) - guaranteed;
    visit(guaranteed, entry->second);
  }
}

bool PreemptionRight::reaches(const Queue& leaf) const {
  if (leaf.policy().preemption == PreemptionPolicy::Disabled) return false;
  if (rule_ == PreemptionRule::WithinQueue) return &leaf == fence_;
  return is_within(leaf, *fence_) && !is_within(leaf, *entitled_);
}

bool PreemptionRight::reaches(const Queue& leaf, const VictimIndex::Leaf& victims) {
  if (!reaches(leaf)) return false;
  bool is_safe = false;
  visit_guarantees(leaf, [&](const Resources& guaranteed, const Surplus& surplus) {
    bool borrows = false;
    bool covers_all = false;
    guaranteed.for_each([&](std::string_view resource, Amount) {
      borrows = borrows || surplus.left.get(resource) > 0;
      covers_all = covers_all || victims.holders.get(resource) == static_cast<Amount>(victims.order.size());
    });
    is_safe = is_safe || (covers_all && !borrows);
  });
  return !is_safe;
}

Harm::Priority PreemptionRight::weigh(const Queue& leaf, std::int32_t priority) const {
  const Queue& own = *asker_->app->queue;
  if (rule_ != PreemptionRule::Guarantee) return {std::int64_t{priority} - asker_->priority(), priority};
  if (std::exchange(weighed_leaf_, &leaf) == &leaf && weight_.second == priority) return weight_;
  const Queue& shared = shared_ancestor(leaf, own);
  weight_ = {std::int64_t{priority_below(leaf, priority, shared)} - priority_below(own, asker_->priority(), shared),
             priority};
  return weight_;
}

bool PreemptionRight::reaches_priority(const Queue& leaf, std::int32_t priority) const {
  return weigh(leaf, priority).first < (rule_ == PreemptionRule::WithinQueue ? 0 : 1);
}

bool PreemptionRight::reaches(const Pod& pod) const {
  if (!can_be_preempted(pod) || (rule_ != PreemptionRule::DaemonSet && !reaches(*pod.app->queue))) return false;
  if (rule_ == PreemptionRule::WithinQueue && (pod.app == asker_->app || pod.app->top)) return false;
  return reaches_priority(*pod.app->queue, pod.priority());
}

bool PreemptionRight::allows(const Victim& victim, const Resources& lacking) {
  // One that came later may have taken the room that the asker gave up, and so might the next, for ever.
  if (victim.slow_since && (spares_the_slow_ || *victim.slow_since >= asker_->taken_in + kLeeway)) return false;
  if (victim.is_minimum && std::ranges::count(spared_groups_, victim.first().group_id) > 0) return false;
  const auto is_reached = [this](const Pod* pod) { return reaches(*pod); };
  if (!std::ranges::all_of(heirs_of(victim, overdrafts_, index_->devices()), is_reached)) return false;
  return reaches(*victim.highest) && keeps_guarantees(victim, lacking) &&
         (rule_ == PreemptionRule::DaemonSet || index_->is_ripe(victim));
}

bool PreemptionRight::keeps_guarantees(const Victim& victim, const Resources& lacking) {
  bool keeps = true;
  visit_guarantees(victim.leaf(), [&](const Resources& guaranteed, const Surplus& surplus) {
    keeps = keeps && keeps_guarantee(victim, guaranteed, surplus.left, lacking) &&
            keeps_guarantee(victim, guaranteed, surplus.left, protected_);
  });
  return keeps;
}

bool PreemptionRight::has_kept_guarantees(const Resources& lacking) const {
  bool kept = true;
  for (const auto& entry : surpluses_) {
    const Surplus& surplus = entry.second;
    entry.first->quota().guaranteed.for_each([&](std::string_view resource, Amount) {
      if (lacking.get(resource) > 0 && surplus.taken.get(resource) > 0 && surplus.left.get(resource) < 0) kept = false;
    });
  }
  return kept;
}

Harm PreemptionRight::harm_of(const Victim& victim) const {
  Harm harm = victim.harm;
  if (const auto taken = overlaps_.find(victim.overlaps_in); taken != overlaps_.end()) {
    if (victim.is_minimum) {
      harm.add(taken->second.of_extras, -1);
    } else if (taken->second.has_minimum) {
      harm = {};
    }
  }
  harm.priority = weigh(victim.leaf(), victim.highest->priority());
  harm.pods += std::ssize(heirs_of(victim, overdrafts_, index_->devices()));
  for (const auto& [budget, pods] : victim.stakes) harm.spared = std::max(harm.spared, pods - left_of(*budget));
  return harm;
}

Harm PreemptionRight::least_harm_of(const Victim& victim) const {
  const Harm harm = harm_of(victim);
  if (!victim.is_minimum || victim.overlaps_in == GroupId::None) return harm;
  return {.priority = harm.priority, .pods = std::ssize(victim.pods), .run_time = harm.run_time};
}

std::int64_t PreemptionRight::left_of(const Budget& budget) const {
  const auto spent = spent_.find(&budget);
  return std::max<std::int64_t>(budget.allowed() - (spent == spent_.end() ? 0 : spent->second), 0);
}

// Heeding only each victim's first budget can only overstate it.
std::int64_t PreemptionRight::most_within_budgets(const Victims& victims) const {
  boost::container::small_vector<const Budget*, 32> charged;
  std::int64_t most = 0;
  for (const Victim* victim : victims) {
    const Budget* budget = victim->stakes.empty() ? nullptr : victim->stakes.front().budget;
    if (budget != nullptr && std::ranges::count(charged, budget) >= left_of(*budget)) continue;
    ++most;
    if (budget != nullptr) charged.push_back(budget);
  }
  return most;
}

void PreemptionRight::count(const Victim& victim, int sign) {
  for (Overdraft& overdraft : overdrafts_) overdraft.amount -= sign * overdraft.eased_by(victim);
  if (victim.overlaps_in != GroupId::None) {
    Overlap& taken = overlaps_[victim.overlaps_in];
    if (victim.is_minimum) {
      taken.has_minimum = sign > 0;
    } else {
      taken.of_extras.add(victim.harm, sign);
    }
  }
  for (const auto& [budget, pods] : victim.stakes) spent_[budget] += sign * pods;
  visit_guarantees(victim.leaf(), [&](const Resources& /*guaranteed*/, Surplus& surplus) {
    surplus.left.add(victim.request, -sign);
    surplus.taken.add(victim.request, sign);
  });
}

bool PreemptionRight::has_any_target() const { return rule_ == PreemptionRule::DaemonSet || has_target_under(*fence_); }

bool PreemptionRight::has_target_under(const Queue& queue) const {
  if (queue.usage.allocated.empty()) return false;
  // Room that is being freed may be enough without a victim.
  if (!settled_->leaving(queue).empty() || (!queue.apps.empty() && reaches(queue))) return true;
  return std::ranges::any_of(queue.children, [this](const auto& child) { return has_target_under(*child.second); });
}

bool PreemptionRight::lacks_headroom() const {
  return std::ranges::any_of(overdrafts_, [](const Overdraft& overdraft) { return overdraft.amount > 0; });
}

bool PreemptionRight::eases_headroom(const Victim& victim) const {
  return std::ranges::any_of(overdrafts_, [&victim](const Overdraft& overdraft) {
    return overdraft.amount > 0 && overdraft.eased_by(victim) > 0;
  });
}

}  // namespace rota
