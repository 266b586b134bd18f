#include "engine/preemption/victim_index.h"

#include <algorithm>
#include <ranges>

#include "engine/model/prefetch.h"
#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

std::int64_t staying_real_pods(const App& app) { return app.real.holding() - app.real.in(PodState::Terminating); }

bool goes_with_its_gang(const Pod& pod) {
  const App& app = *pod.app;
  if (pod.spec.placeholder && staying_real_pods(app) == 0) return true;
  return app.spec->gang && !pod.spec.task_group.empty() && app.queue->policy().preempted_as_whole_gangs;
}

void join(Victim& victim, const Pod& pod, const std::vector<const Budget*>& budgets) {
  victim.pods.push_back(&pod);
  if (victim.highest == nullptr || pod.priority() > victim.highest->priority()) victim.highest = &pod;
  victim.request += pod.request();
  // A pod that was adopted has run since before Rota met it.
  const Time start = std::min(pod.allocated, pod.bound.value_or(pod.allocated));
  victim.harm.add({.spared = pod.spec.spared ? 1 : 0,
                   .originators = pod.is_originator() ? 1 : 0,
                   .priority = {0, pod.priority()},
                   .pods = 1,
                   .run_time = -start.time_since_epoch().count()});
  victim.ripe = std::max(victim.ripe, pod.allocated + pod.app->queue->policy().min_runtime);
  if (is_slow_to_stop(pod)) victim.slow_since = std::max(victim.slow_since.value_or(Time()), pod.allocated);
  for (const Budget* budget : budgets) {
    const auto stake = std::ranges::find(victim.stakes, budget, &Victim::Stake::budget);
    ++(stake != victim.stakes.end() ? *stake : victim.stakes.emplace_back(budget, 0)).pods;
  }
}

void count_holder(Resources& holders, const Victim& victim, int sign) {
  victim.request.for_each([&](std::string_view name, Amount) { holders.set(name, holders.get(name) + sign); });
}

}  // namespace

bool VictimIndex::Rank::operator<(const Rank& other) const {
  if (const auto order = harm <=> other.harm; order != 0) return order < 0;
  return node != other.node ? node->name() < other.node->name() : newest > other.newest;
}

const VictimIndex::Leaf* VictimIndex::find(const Queue& queue) const {
  const auto found = leaves_.find(&queue);
  return found == leaves_.end() ? nullptr : &found->second;
}

// A search reads pods all over the cluster, so each pass loads what the next one needs.
VictimIndex::Residents VictimIndex::victims_on(const Node& node) const {
  for (const Pod* pod : node.pods) prefetch_whole(*pod);
  Residents residents;
  for (const Pod* pod : node.pods) {
    if (!can_be_preempted(*pod)) continue;
    const Victim& victim = places_.at(pod->id).entry->second;
    prefetch_whole(victim);
    residents.emplace_back(pod, &victim);
  }
  return residents;
}

bool VictimIndex::is_ripe(const Victim& victim) {
  if (victim.ripe <= decisions_.journal.now()) return true;
  next_ripe_ = earliest(next_ripe_, victim.ripe);
  return false;
}

void VictimIndex::refresh() {
  const DisruptionBudgets::News news = budgets_.refresh();
  if (news.reselected) clear();
  for (const Budget* budget : news.recounted) {
    const auto found = covered_.find(budget);
    if (found == covered_.end() || found->second.spent == (budget->allowed() <= 0)) continue;
    for (const PodId id : std::set(found->second.victims)) withdraw(id);
  }
  if (!std::exchange(built_, true)) {
    for (const auto& [id, pod] : decisions_.state.pods) enter(pod);
  }
  while (!stale_.empty()) {
    const Pod* pod = decisions_.state.find_pod(stale_.back());
    stale_.pop_back();
    if (pod != nullptr) enter(*pod);
  }
  unused_for_ = 0;
}

void VictimIndex::enter(const Pod& pod) {
  if (!can_be_preempted(pod) || places_.contains(pod.id)) return;
  if (pod.group != nullptr) return enter_group(*pod.group);
  Victim victim;
  if (goes_with_its_gang(pod)) {
    for (const auto& [id, member] : pod.app->pods) {
      if (!can_be_preempted(*member) || !goes_with_its_gang(*member)) continue;
      withdraw(id);
      join(victim, *member, budgets_.covering(*member));
    }
  } else {
    join(victim, pod, budgets_.covering(pod));
  }
  insert(std::move(victim));
}

void VictimIndex::enter_group(const PodGroup& group) {
  group_changed(group.id);
  std::vector<const Pod*> extras = standing_extras(group);
  Time last_start;
  for (const auto& [id, member] : group.pods) last_start = std::max(last_start, member->allocated);
  std::vector<PodId>& entered = of_groups_[group.id];
  const auto alone = [this](const Pod& pod) {
    Victim victim;
    join(victim, pod, budgets_.covering(pod));
    return victim;
  };
  const bool has_both = !extras.empty() && group.standing > std::ssize(extras) &&
                        !extras.front()->app->queue->policy().preempts_groups_singly;
  Victim minimum{.is_minimum = true, .overlaps_in = has_both ? group.id : GroupId::None};
  for (const Pod* extra : extras | std::views::reverse) {
    // As if each had started after those that are to outlast it.
    Victim victim = alone(*extra);
    last_start += Duration(1);
    victim.harm.run_time = -last_start.time_since_epoch().count();
    minimum.harm.add(victim.harm);
    victim.overlaps_in = minimum.overlaps_in;
    // Being the originator must not make it outlast them.
    if (extra != extras.back() && !group.is_given_up) victim.harm.originators = 0;
    entered.push_back(extra->id);
    insert(std::move(victim));
  }
  for (const auto& [id, member] : group.pods) {
    if (!can_be_preempted(*member) || places_.contains(id)) continue;
    if (member->app->queue->policy().preempts_groups_singly) {
      entered.push_back(id);
      insert(alone(*member));
    } else {
      join(minimum, *member, budgets_.covering(*member));
    }
  }
  if (minimum.pods.empty()) return;
  entered.push_back(minimum.first().id);
  insert(std::move(minimum));
}

Victims VictimIndex::with_extras(Victims victims) const {
  if (std::ranges::none_of(victims, &Victim::is_minimum)) return victims;
  const std::set<const Victim*> chosen(victims.begin(), victims.end());
  for (const Victim* victim : Victims(victims)) {
    if (!victim->is_minimum) continue;
    for (const PodId id : of_groups_.at(victim->first().group_id)) {
      if (const Victim* each = &places_.at(id).entry->second; !chosen.contains(each)) victims.push_back(each);
    }
  }
  return victims;
}

void VictimIndex::group_changed(GroupId group) {
  const auto entered = of_groups_.extract(group);
  if (!entered) return;
  for (const PodId id : entered.mapped()) withdraw(id);
}

void VictimIndex::insert(Victim victim) {
  const Pod& pod = victim.first();
  Rank rank{victim.harm, pod.node, victim.pods.back()->id};
  for (const Pod* member : victim.pods) {
    if (member->node->name() < rank.node->name()) rank.node = member->node;
  }
  for (const auto& [budget, pods] : victim.stakes) {
    Covered& covered = covered_[budget];
    covered.spent = budget->allowed() <= 0;
    covered.victims.insert(rank.newest);
    if (covered.spent) rank.harm.spared = std::max(rank.harm.spared, pods);
  }
  Leaf& leaf = leaves_[pod.app->queue];
  count_holder(leaf.holders, victim, 1);
  leaf.priorities.replace(std::nullopt, rank.harm.priority.second);
  ++version_;
  const auto entry = leaf.order.emplace(rank, std::move(victim)).first;
  for (const Pod* member : entry->second.pods) places_.emplace(member->id, Place{pod.app->queue, entry});
}

void VictimIndex::withdraw(PodId pod) {
  const auto found = places_.find(pod);
  if (found == places_.end()) return;
  const auto [queue, entry] = found->second;
  const auto& [rank, victim] = *entry;
  for (const Pod* member : victim.pods) {
    places_.erase(member->id);
    stale_.push_back(member->id);
  }
  for (const Victim::Stake& stake : victim.stakes) {
    std::set<PodId>& others = covered_.at(stake.budget).victims;
    others.erase(rank.newest);
    if (others.empty()) covered_.erase(stake.budget);
  }
  Leaf& leaf = leaves_.at(queue);
  count_holder(leaf.holders, victim, -1);
  leaf.priorities.replace(rank.harm.priority.second, std::nullopt);
  leaf.order.erase(entry);
  ++version_;
  if (leaf.order.empty()) leaves_.erase(queue);
}

void VictimIndex::pod_changed(const Pod& pod, const PodBefore& before) {
  budgets_.pod_changed(pod, before);
  if (!built_ || pod.is_foreign() || (before.node == nullptr && pod.node == nullptr)) return;
  if (before.state == PodState::Bound && pod.state == PodState::Running) return;
  if (++unused_for_ > 2 * places_.size() + 64) return clear();
  withdraw(pod.id);
  stale_.push_back(pod.id);
  for (const GroupId group : {before.group, pod.group_id}) group_changed(group);

  // With its first real pod to get a node, and its last to lose one, a gang's placeholders part or join.
  const App& app = before.app != nullptr ? *before.app : *pod.app;
  const bool stayed = before.node != nullptr && before.state != PodState::Terminating;
  const bool stays = pod.node != nullptr && pod.state != PodState::Terminating;
  if (pod.spec.placeholder || stayed == stays || staying_real_pods(app) != (stays ? 1 : 0)) return;
  if (app.placeholders.holding() == 0) return;
  for (const auto& [id, member] : app.pods) withdraw(id);
}

void VictimIndex::catalog_changed(Kind kind, std::string_view key) {
  if (kind == Kind::DisruptionBudget) budgets_.catalog_changed(key);
}

void VictimIndex::clear() {
  built_ = false;
  ++version_;
  leaves_ = {};
  places_ = {};
  covered_ = {};
  of_groups_ = {};
  stale_ = {};
}

}  // namespace rota
