#include "engine/preemption/claim.h"

#include <algorithm>

#include "engine/queues/priority.h"

namespace rota {
namespace {

bool is_within(const Queue& queue, const Queue& ancestor) {
  const Queue* each = &queue;
  while (each != nullptr && each != &ancestor) each = each->parent;
  return each != nullptr;
}

// Of the guaranteed resources that `request` uses, one must stay at or above the guarantee.
bool keeps_guarantee(const Resources& guaranteed, const Resources& usage, const Resources& request) {
  bool protects = false;
  bool kept = false;
  guaranteed.for_each([&](std::string_view resource, Amount least) {
    const Amount used = request.get(resource);
    protects = protects || used > 0;
    kept = kept || (used > 0 && usage.get(resource) - used >= least);
  });
  return !protects || kept;
}

}  // namespace

std::optional<Claim> Claim::make(PreemptionRule rule, const Pod& asker, const Resources& request,
                                 const Forecast& forecast) {
  Claim claim(rule, asker, request, forecast);
  if (rule == PreemptionRule::WithinQueue && !claim.fence_->policy().preempts_within_queue) return std::nullopt;
  if (rule == PreemptionRule::Guarantee) {
    if (!claim.find_entitlement()) return std::nullopt;
    const auto is_fence = [&claim](const Queue& queue) {
      return queue.parent == nullptr || queue.policy().preemption == PreemptionPolicy::Fence ||
             claim.request_.first_over(queue.quota().max, claim.usage_of(queue));
    };
    while (!is_fence(*claim.fence_)) claim.fence_ = claim.fence_->parent;
  }
  if (rule != PreemptionRule::DaemonSet && !forecast.admits(*asker.app, request)) return std::nullopt;
  return claim;
}

// The leaf's guarantee decides for the resources that it lists, and every ancestor's for the others.
bool Claim::find_entitlement() {
  const Queue& leaf = *asker_->app->queue;
  bool fits = true;
  for (const Queue* queue = &leaf; queue != nullptr && fits; queue = queue->parent) {
    queue->quota().guaranteed.for_each([&](std::string_view resource, Amount guaranteed) {
      const Amount asked = request_.get(resource);
      if (asked <= 0 || (queue != &leaf && leaf.quota().guaranteed.find(resource))) return;
      fits = fits && usage_of(*queue).get(resource) + asked <= guaranteed;
      if (entitled_ == nullptr) entitled_ = queue;
    });
  }
  return fits && entitled_ != nullptr;
}

bool Claim::reaches(const Queue& leaf) const {
  if (leaf.policy().preemption == PreemptionPolicy::Disabled) return false;
  if (rule_ == PreemptionRule::WithinQueue) return &leaf == fence_;
  return is_within(leaf, *fence_) && !is_within(leaf, *entitled_);
}

bool Claim::reaches(const Pod& pod) const {
  if (!can_be_preempted(pod)) return false;
  if (rule_ == PreemptionRule::DaemonSet) return pod.priority() <= asker_->priority();
  if (!reaches(*pod.app->queue)) return false;
  if (rule_ == PreemptionRule::WithinQueue) return pod.app != asker_->app && pod.priority() < asker_->priority();
  return compare_priority(pod, *asker_) <= 0;
}

bool Claim::allows(const Victim& victim) const {
  if (!std::ranges::all_of(victim.pods, [this](const Pod* pod) { return reaches(*pod); })) return false;
  if (rule_ != PreemptionRule::Guarantee) return true;
  const Queue& shared = shared_ancestor(victim.leaf(), *asker_->app->queue);
  for (const Queue* queue = &victim.leaf(); queue != &shared; queue = queue->parent) {
    const Resources& guaranteed = queue->quota().guaranteed;
    if (!guaranteed.empty() && !keeps_guarantee(guaranteed, usage_of(*queue), victim.request)) return false;
  }
  return true;
}

bool Claim::has_any_target() const { return rule_ == PreemptionRule::DaemonSet || has_target_under(*fence_); }

bool Claim::has_target_under(const Queue& queue) const {
  if (queue.usage.allocated.empty()) return false;
  // Room that is being freed may be enough without a victim.
  if (!forecast_->leaving(queue).empty() || (!queue.apps.empty() && reaches(queue))) return true;
  return std::ranges::any_of(queue.children, [this](const auto& child) { return has_target_under(*child.second); });
}

Resources Claim::usage_of(const Queue& queue) const {
  Resources usage = forecast_->usage(queue);
  if (const auto taken = taken_.find(&queue); taken != taken_.end()) usage -= taken->second;
  return usage;
}

void Claim::add_taken(const Victim& victim, int sign) {
  for (const Queue* queue = &victim.leaf(); queue != nullptr; queue = queue->parent) {
    taken_[queue].add(victim.request, sign);
  }
}

bool Claim::lacks_headroom() const {
  if (rule_ == PreemptionRule::DaemonSet) return false;
  for (const Queue* queue = asker_->app->queue; queue != nullptr; queue = queue->parent) {
    if (!queue->quota().max.empty() && request_.first_over(queue->quota().max, usage_of(*queue))) return true;
  }
  return false;
}

bool Claim::eases_headroom(const Victim& victim) const {
  bool eases = false;
  for (const Queue* queue = fence_; queue != nullptr; queue = queue->parent) {
    queue->quota().max.for_each([&](std::string_view resource, Amount max) {
      const Amount asked = request_.get(resource);
      eases = eases || (asked > 0 && victim.request.get(resource) > 0 && usage_of(*queue).get(resource) + asked > max);
    });
  }
  return eases;
}

}  // namespace rota
