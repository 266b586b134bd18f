#include "engine/preemption/victim_search.h"

#include <algorithm>
#include <set>

#include "engine/planner/domain_options.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

constexpr std::size_t kStepsPerNode = 10;
// Beyond those that would do if they were taken in order.
constexpr std::size_t kSpareCandidates = 12;
constexpr std::size_t kMostPassedOver = 100;

bool is_reserved_for_another(const Node& node, const Pod& asker) {
  return std::ranges::any_of(node.reserved, [&asker](const Pod* holder) {
    return !awaits_cleared_room(*holder) && !reservation_yields_to(*holder, asker);
  });
}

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

// The room that victims would leave. For a gang, those that headroom calls for are added once the nodes are known.
class VictimSearch::ClearedRoom : public Room {
 public:
  ClearedRoom(VictimSearch& search, const Group& askers, PreemptionRight& right)
      : search_(search), right_(right), paper_(search.decisions_.placer, nullptr) {
    paper_.look_ahead_everywhere(search.clearance_, askers.members());
  }

  const Node* take_node(const Pod& asker, FitClass& /*fit*/) override {
    return occupy(asker, search_.find_room(asker, right_, paper_));
  }

  const Node* take_node_in(const Pod& asker, FitClass& /*fit*/, const Region& domain) override {
    return occupy(asker, search_.find_room_in(domain, asker, right_, paper_));
  }

  Resources most_room(const Pod& asker, const Node& node) override {
    if (is_reserved_for_another(node, asker)) return search_.decisions_.placer.room_for(asker, node);
    Resources room = node.available();
    for (const Pod* pod : node.pods) {
      if (is_leaving(*pod) || right_.reaches(*pod)) room += pod->request();
    }
    return room;
  }

  bool take(const Pod& asker, FitClass& fit, const Node& node) override {
    std::optional<Chosen> chosen;
    if (search_.decisions_.placer.fits(asker, fit, node)) {
      chosen.emplace();
    } else if (!is_reserved_for_another(node, asker)) {
      chosen = search_.victims_on(node, asker, right_, paper_);
    }
    if (chosen) occupy(asker, node, chosen->victims);
    return chosen.has_value();
  }

  void give_back() override {
    for (; victims_.size() > marks_.back().victims; victims_.pop_back()) right_.put_back(*victims_.back());
    paper_.forget_moves(marks_.back().moves);
    marks_.pop_back();
    // They count on choices only getting worse.
    search_.searches_.clear();
  }

  bool takes_victims() const override { return true; }

  bool admits_search() override { return search_.assigned_.admits_search; }
  DomainRule domain_rule() const override { return DomainRule::LeastHarmful; }
  const Region* assigned_domain() const override { return search_.assigned_.domain; }

  Cost cost_of_last(std::size_t members) override {
    const Victims theirs(victims_.begin() + static_cast<std::ptrdiff_t>(marks_[marks_.size() - members].victims),
                         victims_.end());
    PreemptionRight before = right_;
    for (const Victim* victim : theirs) before.put_back(*victim);
    const Harm harm = harm_of_all(theirs, std::move(before));
    return {harm.spared, harm.originators, harm.priority.first, harm.priority.second, harm.pods, harm.run_time};
  }

  Victims take_victims() { return std::move(victims_); }

 private:
  // How things stood before a member was taken.
  struct Mark {
    std::size_t victims = 0;
    std::size_t moves = 0;
  };

  const Node* occupy(const Pod& asker, const std::optional<NodeSearch::Found>& found) {
    if (found) occupy(asker, *found->node, found->victims);
    return found ? found->node : nullptr;
  }

  // A gang that goes whole leaves room on its other nodes too.
  void tell_searches_of(const Victim& victim) {
    for (auto& [key, search] : search_.searches_) {
      if (key.second == nullptr) continue;
      for (const Pod* pod : victim.pods) {
        if (key.second->contains(*pod->node)) search.reconsider(*pod->node);
      }
    }
  }

  void occupy(const Pod& asker, const Node& node, const Victims& victims) {
    marks_.push_back({victims_.size(), paper_.moves()});
    paper_.look_ahead(node, asker);
    for (const Victim* victim : victims) {
      paper_.remove(*victim);
      right_.take(*victim);
      victims_.push_back(victim);
      if (victim->pods.size() > 1) tell_searches_of(*victim);
    }
    paper_.note_moved(asker);
  }

  VictimSearch& search_;
  PreemptionRight& right_;
  Paper paper_;
  Victims victims_;
  std::vector<Mark> marks_;
};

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

std::vector<const Region*> VictimSearch::hopeful_domains(const Group& askers, const MemberSet& set,
                                                         PreemptionRight right) {
  ClearedRoom room(*this, askers, right);
  effort_.steps += set.bounds().nodes.size();
  return DomainOptions(decisions_.placer, room, set, set.bounds()).for_set(set.confines.required);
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

std::optional<PreemptionPlan> VictimSearch::draft(const Group& askers, PreemptionRight& right) {
  ClearedRoom room(*this, askers, right);
  Planned planned = plan_group(decisions_, askers, room);
  if (std::holds_alternative<Setback>(planned)) return std::nullopt;
  return PreemptionPlan{std::get<Plan>(std::move(planned)), room.take_victims()};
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
