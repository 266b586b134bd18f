#include "engine/preemption/victims.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace rota {
namespace {

bool goes_with_its_gang(const Pod& pod) {
  return pod.app->spec->gang && !pod.spec.task_group.empty() && pod.app->queue->policy().preempted_as_whole_gangs;
}

auto order_of(const Victim& victim, PreemptionRule rule) {
  const bool originators_last = rule == PreemptionRule::DaemonSet;
  return std::tuple(originators_last ? victim.originator : victim.spared,
                    originators_last ? victim.spared : victim.originator, victim.priority,
                    ~static_cast<Seq>(victim.pods.back()->id));
}

}  // namespace

bool can_be_preempted(const Pod& pod) {
  return !pod.is_foreign() && is_holding(pod.state) && pod.state != PodState::Terminating &&
         pod.spec.required_node.empty();
}

std::vector<Victim> VictimFinder::victims_among(const std::vector<const Pod*>& pods, PreemptionRule rule) {
  std::vector<Victim> victims;
  std::set<AppId> gangs;
  for (const Pod* pod : pods) {
    Victim victim;
    if (!goes_with_its_gang(*pod)) {
      victim.pods.push_back(pod);
    } else if (gangs.insert(pod->app_id).second) {
      for (const auto& [id, member] : pod->app->pods) {
        if (can_be_preempted(*member) && goes_with_its_gang(*member)) victim.pods.push_back(member);
      }
    }
    if (victim.pods.empty() || (rule != PreemptionRule::DaemonSet && !is_ripe(victim))) continue;
    victim.priority = victim.first().priority();
    for (const Pod* each : victim.pods) {
      victim.request += each->request();
      victim.spared = victim.spared || is_spared(*each);
      victim.originator = victim.originator || each->spec.uid == each->app->spec->originator_uid;
      victim.priority = std::max(victim.priority, each->priority());
    }
    victims.push_back(std::move(victim));
  }
  std::ranges::sort(victims, {}, [rule](const Victim& victim) { return order_of(victim, rule); });
  return victims;
}

bool VictimFinder::is_ripe(const Victim& victim) {
  Time ripe;
  for (const Pod* pod : victim.pods) ripe = std::max(ripe, pod->allocated + victim.leaf().policy().min_runtime);
  if (ripe <= decisions_.journal.now()) return true;
  next_ripe_ = earliest(next_ripe_, ripe);
  return false;
}

bool VictimFinder::is_spared(const Pod& pod) const {
  if (pod.spec.spared) return true;
  const auto& budgets = decisions_.catalog.all<DisruptionBudgetObject>();
  if (budgets.empty()) return false;
  for (auto entry = budgets.lower_bound(Catalog::key(pod.spec.name_space, ""));
       entry != budgets.end() && entry->second.meta.name_space == pod.spec.name_space; ++entry) {
    const DisruptionBudgetObject& budget = entry->second;
    if (budget.disruptions_allowed <= 0 && budget.selector && matches(*budget.selector, pod.spec.labels)) return true;
  }
  return false;
}

std::vector<const Pod*> preemptible_pods_in(const Queue& queue) {
  std::vector<const Pod*> pods;
  std::vector<const Queue*> unvisited{&queue};
  while (!unvisited.empty()) {
    const Queue& next = *unvisited.back();
    unvisited.pop_back();
    for (const auto& [path, child] : next.children) unvisited.push_back(child);
    for (const auto& [app_id, app] : next.apps) {
      for (const auto& [id, pod] : app->pods) {
        if (can_be_preempted(*pod)) pods.push_back(pod);
      }
    }
  }
  return pods;
}

std::string describe_preemption(const Doom& doom) {
  const std::string start =
      fmt::format("Preempted for {} of application {}", doom.beneficiary_name, doom.beneficiary_app);
  switch (doom.rule) {
    case PreemptionRule::Guarantee:
      return start + ", to keep its queue's guarantee";
    case PreemptionRule::DaemonSet:
      return start + ", a DaemonSet pod that needs this node";
    case PreemptionRule::WithinQueue:
      return start + ", which has a higher priority in the same queue";
    case PreemptionRule::Quota:
    case PreemptionRule::None:
      break;
  }
  return "Preempted because its queue is above its maximum";
}

}  // namespace rota
