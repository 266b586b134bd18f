#include "engine/preemption/victim_search.h"

#include <algorithm>
#include <set>

namespace rota {
namespace {

// Beyond those that would do if they were taken in order.
constexpr std::size_t kSpareCandidates = 12;
constexpr std::size_t kMostPassedOver = 100;

}  // namespace

Harm harm_of_all(const Victims& victims, PreemptionRight right) {
  Harm harm;
  for (const Victim* victim : victims) {
    harm.add(right.harm_of(*victim));
    right.take(*victim);
  }
  return harm;
}

Resources beyond(const Resources& request, const Resources& room) {
  Resources lacking;
  request.for_each([&](std::string_view resource, Amount asked) {
    if (asked > 0 && asked > room.get(resource)) lacking.set(resource, asked - room.get(resource));
  });
  return lacking;
}

std::optional<PreemptionPlan> VictimSearch::plan(const Group& askers, const PreemptionRight& right) {
  index_.refresh();
  if (asks_for_topology(askers)) {
    GangSets gang = sets_of(decisions_.state, decisions_.placer, askers);
    if (!gang.unsupported.empty()) return std::nullopt;
    gang.drop_preferences();
    if (!gang.sets.empty()) return plan_by_domain(askers, gang, right);
  }
  effort_.bound = effort_.steps + kStepsPerPlan;
  std::optional<PreemptionPlan> plan = plan_by_node(askers, right);
  const bool is_harmless = plan && plan->victims.empty();
  if (!is_harmless && right.rule() != PreemptionRule::DaemonSet && may_gain_across_nodes(askers, plan.has_value())) {
    effort_.bound = effort_.steps + kStepsPerPlan;
    const std::optional<Harm> to_beat = plan ? std::optional(harm_of_all(plan->victims, right)) : std::nullopt;
    if (std::optional<PreemptionPlan> better = plan_across_nodes(askers, right, to_beat)) plan = std::move(better);
    searches_.clear();
  }
  if (!plan) return plan;
  // A victim on another node makes that node better than the searches remember it.
  const Node* chosen = plan->placement.assignments.front().node;
  const auto is_elsewhere = [chosen](const Victim* victim) {
    return std::ranges::any_of(victim->pods, [chosen](const Pod* pod) { return pod->node != chosen; });
  };
  if (std::ranges::any_of(plan->victims, is_elsewhere)) searches_.clear();
  return plan;
}

std::optional<PreemptionPlan> VictimSearch::plan_by_node(const Group& askers, PreemptionRight right) {
  for_headroom_.reset();
  if (right.lacks_headroom()) {
    std::optional<Victims> candidates = candidates_for_headroom(right, {});
    if (!candidates) return std::nullopt;
    if (askers.members().size() == 1) for_headroom_ = std::move(candidates);
  }
  // One member may use what another's victim leaves, so what a gang lacks is known only once it has its nodes. Each
  // further round protects another resource.
  for (Resources known_to_lack;;) {
    PreemptionRight used = right;
    std::optional<PreemptionPlan> plan = draft(askers, used);
    if (!plan || !add_victims_for_headroom(*plan, used) || !places_all(*plan, nullptr)) return std::nullopt;
    spare_the_needless(*plan, used);
    if (askers.members().size() == 1) return plan;
    const Resources lacking = lacking_on_nodes(plan->placement);
    if (used.has_kept_guarantees(lacking)) return plan;
    bool is_news = false;
    lacking.for_each([&](std::string_view resource, Amount) { is_news = is_news || !known_to_lack.find(resource); });
    if (!is_news) return std::nullopt;
    known_to_lack.raise_to(lacking);
    right.protect(lacking);
    searches_.clear();
  }
}

// The least harmful victims that would ease the limits, and some more to choose from. Unset if all would not do.
std::optional<Victims> VictimSearch::candidates_for_headroom(PreemptionRight& right, const Victims& taken) {
  const std::set<const Victim*> gone(taken.begin(), taken.end());
  PreemptionRight in_order = right;
  Victims candidates;
  std::size_t passed_over = 0;
  std::size_t spare = 0;
  for (VictimWalk walk(index_, right); walk.peek() != nullptr && spare < kSpareCandidates; ++effort_.steps) {
    const Victim* victim = walk.step(right);
    if (victim == nullptr || gone.contains(victim) || !right.eases_headroom(*victim)) continue;
    if (!in_order.lacks_headroom()) {
      ++spare;
    } else if (in_order.eases_headroom(*victim) && in_order.allows(*victim)) {
      const bool breaks_budget = in_order.harm_of(*victim).spared > right.harm_of(*victim).spared;
      if (!breaks_budget || ++passed_over > kMostPassedOver) in_order.take(*victim);
    } else if (++passed_over > kMostPassedOver) {
      continue;
    }
    candidates.push_back(victim);
  }
  if (!in_order.lacks_headroom()) return candidates;
  VictimChoice choice(right, candidates, {}, effort_);
  choice.require_headroom();
  return choice.choose() ? std::optional(std::move(candidates)) : std::nullopt;
}

bool VictimSearch::add_victims_for_headroom(PreemptionPlan& plan, PreemptionRight& right) {
  if (!right.lacks_headroom()) return true;
  const std::optional<Victims> candidates = candidates_for_headroom(right, plan.victims);
  if (!candidates) return false;
  VictimChoice choice(right, *candidates, {}, effort_);
  choice.require_headroom();
  const std::optional<Chosen> chosen = choice.choose();
  if (!chosen) return false;
  for (const Victim* victim : chosen->victims) right.take(*plan.victims.emplace_back(victim));
  return true;
}

void VictimSearch::spare_the_needless(PreemptionPlan& plan, PreemptionRight& right) {
  if (plan.victims.empty()) return;
  // What is left on each node once the plan is carried out. Where only room matters, that settles it without a trial.
  std::map<const Node*, std::pair<Resources, Resources>> asked_and_left;
  Placer& placer = decisions_.placer;
  bool needs_trials = false;
  for (const auto& [asker, node, volumes, devices] : plan.placement.assignments) {
    const auto [entry, is_new] = asked_and_left.try_emplace(node);
    if (is_new) {
      Paper ahead(placer, nullptr);
      ahead.look_ahead(*node, *asker);
      entry->second.second = placer.room_for(*asker, *node);
    }
    entry->second.first += asker->request();
    needs_trials = needs_trials || placer.heeds_other_pods(*placer.classify(*asker));
  }
  effort_.bound = effort_.steps + kStepsPerPlan;
  const auto passes_trial = [&](const Victim& spared) {
    if (effort_.is_spent()) return false;
    effort_.steps += plan.victims.size() + plan.placement.assignments.size();
    return places_all(plan, &spared);
  };
  const auto add_room = [&asked_and_left](const Victim& victim, int sign) {
    bool enough = true;
    for (const Pod* pod : victim.pods) {
      const auto entry = asked_and_left.find(pod->node);
      if (entry == asked_and_left.end()) continue;
      entry->second.second.add(pod->request(), sign);
      enough = enough && entry->second.first.fits_in(entry->second.second);
    }
    return enough;
  };
  for (const Victim* victim : plan.victims) add_room(*victim, 1);

  for (std::size_t index = plan.victims.size(); index-- > 0;) {
    const Victim& victim = *plan.victims[index];
    right.put_back(victim);
    if (add_room(victim, -1) && !right.lacks_headroom() && (!needs_trials || passes_trial(victim))) {
      plan.victims.erase(plan.victims.begin() + static_cast<std::ptrdiff_t>(index));
    } else {
      right.take(victim);
      add_room(victim, 1);
    }
  }
}

bool VictimSearch::places_all(const PreemptionPlan& plan, const Victim* but) {
  Placer& placer = decisions_.placer;
  Paper paper(placer, nullptr);
  std::vector<const Pod*> askers;
  askers.reserve(plan.placement.assignments.size());
  for (const auto& [asker, node, volumes, devices] : plan.placement.assignments) askers.push_back(asker);
  paper.look_ahead_everywhere(clearance_, askers);
  if (plan.is_across_nodes) paper.look_ahead_on_all(decisions_.state, *askers.front());
  for (const Victim* victim : plan.victims) {
    if (victim != but) paper.remove(*victim);
  }
  for (const auto& [asker, node, volumes, devices] : plan.placement.assignments) {
    paper.look_ahead(*node, *asker);
    if (!placer.fits(*asker, *placer.classify(*asker), *node)) return false;
    paper.add(*asker, *node);
  }
  return true;
}

// The resources in which some node of the plan is too short without victims.
Resources VictimSearch::lacking_on_nodes(const Plan& placement) {
  Placer& placer = decisions_.placer;
  Paper paper(placer, nullptr);
  Resources lacking;
  for (const auto& [asker, node, volumes, devices] : placement.assignments) {
    paper.look_ahead(*node, *asker);
    lacking.raise_to(beyond(asker->request(), placer.room_for(*asker, *node)));
    paper.add(*asker, *node);
  }
  return lacking;
}

}  // namespace rota
