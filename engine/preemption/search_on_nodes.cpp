#include <algorithm>

#include "engine/preemption/victim_search.h"
#include "engine/queues/priority.h"

// The part of VictimSearch that finds one pod a node, and its victims there.

namespace rota {
namespace {

constexpr std::size_t kStepsPerNode = 10;

Amount held_on(const Node& node, const Victim& victim, std::string_view resource) {
  const auto sum = [&](const auto& pods, const auto& counts) {
    Amount held = 0;
    for (const Pod* pod : pods) held += counts(*pod) ? pod->request().get(resource) : 0;
    return held;
  };
  if (victim.pods.size() <= node.pods.size())
    return sum(victim.pods, [&](const Pod& pod) { return pod.node == &node; });
  return sum(node.pods, [&](const Pod& pod) { return std::ranges::binary_search(victim.pods, pod.id, {}, &Pod::id); });
}

// No set of the candidates that frees what is lacking there does less.
Harm least_harm_on(const Node& node, const Victims& candidates, const Resources& lacking,
                   const PreemptionRight& right) {
  Amount needed = 0;
  lacking.for_each([&](std::string_view resource, Amount amount) {
    Amount largest = 1;
    for (const Victim* victim : candidates) largest = std::max(largest, held_on(node, *victim, resource));
    needed = std::max(needed, (amount + largest - 1) / largest);
  });
  Harm bound;
  if (needed == 0 || needed > std::ssize(candidates)) return bound;
  Harm least = right.least_harm_of(*candidates.front());
  for (const Victim* victim : candidates) least = least_in_each_field(least, right.least_harm_of(*victim));
  bound.add(least, static_cast<std::int64_t>(needed));
  bound.spared = std::max(bound.spared, static_cast<std::int64_t>(needed) - right.most_within_budgets(candidates));
  return bound;
}

}  // namespace

bool is_reserved_for_another(const Node& node, const Pod& asker) {
  return std::ranges::any_of(node.reserved, [&asker](const Pod* holder) {
    return !awaits_cleared_room(*holder) && !reservation_yields_to(*holder, asker);
  });
}

std::optional<NodeSearch::Found> VictimSearch::find_room(const Pod& asker, PreemptionRight& right, const Paper& paper) {
  const auto only_on = [&](const Node& node) {
    std::optional<Chosen> chosen = victims_on(node, asker, right, paper);
    return chosen ? std::optional(NodeSearch::Found{&node, std::move(chosen->victims)}) : std::nullopt;
  };
  if (right.rule() == PreemptionRule::DaemonSet) return only_on(*asker.reserved_node);
  const std::shared_ptr<FitClass> fit = decisions_.placer.classify(asker);
  if (const Node* node = decisions_.placer.find_node(asker, *fit)) {
    if (!for_headroom_) return NodeSearch::Found{node};
    if (std::optional<NodeSearch::Found> found = only_on(*node)) return found;
  }
  auto search = searches_.find({fit, nullptr});
  if (search == searches_.end()) {
    search =
        searches_.try_emplace({fit, nullptr}, index_, right, clearance_.nodes_with_room_ahead(asker.request())).first;
  }
  return search->second.best(right, effort_, [&](const Node& node, const std::optional<Harm>& hoped) {
    return is_reserved_for_another(node, asker) ? std::nullopt : victims_on(node, asker, right, paper, hoped);
  });
}

std::optional<NodeSearch::Found> VictimSearch::find_room_in(const Region& domain, const Pod& asker,
                                                            PreemptionRight& right, const Paper& paper) {
  const std::shared_ptr<FitClass> fit = decisions_.placer.classify(asker);
  NodeSearch& search = searches_.try_emplace({fit, &domain}, domain.nodes).first->second;
  return search.best(right, effort_, [&](const Node& node, const std::optional<Harm>& hoped) {
    ++effort_.steps;
    if (!for_headroom_ && decisions_.placer.fits(asker, *fit, node)) return std::optional(Chosen());
    return is_reserved_for_another(node, asker) ? std::nullopt : victims_on(node, asker, right, paper, hoped);
  });
}

// Leaves the right as it found it.
std::optional<Chosen> VictimSearch::victims_on(const Node& node, const Pod& asker, PreemptionRight& right,
                                               const Paper& paper, const std::optional<Harm>& hoped) {
  effort_.steps += kStepsPerNode;
  Placer& placer = decisions_.placer;
  if (!placer.suits(asker, *placer.classify(asker), node)) return std::nullopt;
  Paper ahead(placer, &paper);
  ahead.look_ahead(node, asker);
  Resources at_best = placer.room_for(asker, node);
  const Resources lacking = beyond(asker.request(), at_best);

  Victims candidates;
  const auto is_new = [&](const Victim* victim) { return std::ranges::find(candidates, victim) == candidates.end(); };
  for (const auto& [pod, resident] : index_.victims_on(node)) {
    const Victim& victim = *resident;
    if (ahead.has_moved(*pod) || !right.allows(victim, lacking)) continue;
    at_best += pod->request();
    if (victim.pods.size() == 1 || is_new(&victim)) candidates.push_back(&victim);
  }
  if (!asker.request().fits_in(at_best)) return std::nullopt;
  if (hoped && !for_headroom_) {
    if (const Harm bound = least_harm_on(node, candidates, lacking, right); bound > *hoped) return Chosen{{}, bound};
  }
  const Victims residents = candidates;
  for (const Victim* victim : for_headroom_.value_or(Victims())) {
    if (std::ranges::count(residents, victim) == 0 && right.allows(*victim, lacking)) candidates.push_back(victim);
  }

  VictimChoice choice(right, candidates, lacking, effort_);
  lacking.for_each([&](std::string_view resource, Amount amount) {
    choice.require(amount, [&](const Victim& victim) { return held_on(node, victim, resource); });
  });
  if (for_headroom_) choice.require_headroom();
  if (!require_constraints(choice, candidates, node, asker, ahead)) return std::nullopt;
  return choice.choose();
}

// False if no choice can meet them. `paper` must outlive the choice.
bool VictimSearch::require_constraints(VictimChoice& choice, const Victims& candidates, const Node& node,
                                       const Pod& asker, const Paper& paper) {
  Placer& placer = decisions_.placer;
  const auto passes = [&placer, &node, &asker, fit = placer.classify(asker)] {
    return placer.fits_but_for_room(asker, *fit, node);
  };
  // For such a pod, a victim's going can also do harm.
  const bool needs_others = !asker.needs().affinity.empty() || !asker.needs().spread.empty();
  bool is_settled = passes();
  if (!is_settled) {
    Paper without(placer, &paper);
    without.remove(candidates);
    effort_.steps += 3 * candidates.size();
    const bool passes_without_all = passes();
    if (!passes_without_all && !needs_others) return false;
    // One whose presence alone breaks a constraint must go in any case.
    Victims blockers;
    for (const Victim* victim : passes_without_all ? candidates : Victims()) {
      without.put_back(*victim);
      if (!passes()) blockers.push_back(victim);
      without.remove(*victim);
    }
    for (const Victim* blocker : blockers) {
      choice.require(1, [blocker](const Victim& victim) { return &victim == blocker ? 1 : 0; });
    }
    for (const Victim* victim : candidates) without.put_back(*victim);
    without.remove(blockers);
    is_settled = passes();
  }
  if (is_settled && !needs_others) return true;
  choice.require([this, &paper, passes](const Victims& victims) {
    Paper without(decisions_.placer, &paper);
    without.remove(victims);
    effort_.steps += without.moves();
    return passes();
  });
  return true;
}

}  // namespace rota
