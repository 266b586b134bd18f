#include <algorithm>
#include <set>

#include "engine/preemption/victim_search.h"

// The part of VictimSearch that is for small problems. Choosing node by node misses one large victim that would serve
// several members of a gang, and a victim that keeps the asker off other nodes than its own.

namespace rota {
namespace {

constexpr std::size_t kMostNodesAcross = 64;
constexpr std::size_t kMostMembersAcross = 16;
constexpr std::size_t kMostCandidatesAcross = 32;

// What is free on the paper as it lies. Headroom is the right's concern.
class RoomOnPaper : public Room {
 public:
  RoomOnPaper(Placer& placer, Effort& effort, const Region* domain)
      : placer_(placer), effort_(effort), domain_(domain) {}

  const Node* take_node(const Pod& pod, FitClass& fit) override { return step().find_node(pod, fit); }
  Resources most_room(const Pod& pod, const Node& node) override { return step().room_for(pod, node); }
  bool take(const Pod& pod, FitClass& fit, const Node& node) override { return step().fits(pod, fit, node); }
  const Region* assigned_domain() const override { return domain_; }

 private:
  Placer& step() {
    effort_.steps += 2;
    return placer_;
  }

  Placer& placer_;
  Effort& effort_;
  const Region* domain_;
};

std::set<const Node*> nodes_suiting(const Decisions& decisions, const Group& askers) {
  std::set<const Node*> nodes;
  for (const Pod* asker : askers.members()) {
    const std::shared_ptr<FitClass> fit = decisions.placer.classify(*asker);
    for (const auto& [name, node] : decisions.state.nodes_by_name) {
      if (decisions.placer.suits(*asker, *fit, *node)) nodes.insert(node);
    }
  }
  return nodes;
}

Resources room_ahead_on(const Decisions& decisions, const std::set<const Node*>& nodes, const Pod& asker) {
  Paper paper(decisions.placer, nullptr);
  paper.look_ahead_on_all(decisions.state, asker);
  Resources total;
  for (const Node* node : nodes) {
    Resources room;
    room.raise_to(decisions.placer.room_for(asker, *node));
    total += room;
  }
  return total;
}

}  // namespace

bool VictimSearch::may_gain_across_nodes(const Group& askers, bool has_plan) {
  const State& state = decisions_.state;
  if (state.nodes.size() > kMostNodesAcross || askers.members().size() > kMostMembersAcross) return false;
  if (askers.members().size() > 1) return true;
  const Pod& asker = askers.first();
  if (has_plan && asker.needs().anti_affinity.empty() && asker.needs().spread.empty()) return false;
  Placer& placer = decisions_.placer;
  const std::shared_ptr<FitClass> fit = placer.classify(asker);
  return std::ranges::any_of(state.nodes_by_name, [&](const auto& entry) {
    return placer.suits(asker, *fit, *entry.second) && !placer.fits_but_for_room(asker, *fit, *entry.second);
  });
}

std::optional<PreemptionPlan> VictimSearch::plan_across_nodes(const Group& askers, PreemptionRight right,
                                                              const std::optional<Harm>& to_beat) {
  std::set<const Node*> suitable = nodes_suiting(decisions_, askers);
  if (assigned_.holds_all)
    std::erase_if(suitable, [this](const Node* node) { return !assigned_.domain->contains(*node); });
  const bool keeps_to_domain = assigned_.holds_all && std::ranges::none_of(askers.members(), [this](const Pod* asker) {
                                 return decisions_.placer.heeds_other_nodes(*decisions_.placer.classify(*asker));
                               });
  const auto may_help = [&](const Victim& victim) {
    return !keeps_to_domain || right.eases_headroom(victim) ||
           std::ranges::any_of(victim.pods, [&suitable](const Pod* pod) { return suitable.contains(pod->node); });
  };
  const Resources lacking = beyond(askers.request(), room_ahead_on(decisions_, suitable, askers.first()));
  Victims candidates;
  for (VictimWalk walk(index_, right); walk.peek() != nullptr && candidates.size() < kMostCandidatesAcross;) {
    ++effort_.steps;
    const Victim* victim = walk.step(right);
    if (victim != nullptr && may_help(*victim) && right.allows(*victim, lacking)) candidates.push_back(victim);
  }

  const auto place_without = [&](const Victims& victims) -> std::optional<PreemptionPlan> {
    Paper paper(decisions_.placer, nullptr);
    paper.look_ahead_on_all(decisions_.state, askers.first());
    paper.remove(victims);
    effort_.steps += decisions_.state.nodes.size() + paper.moves();
    RoomOnPaper room(decisions_.placer, effort_, assigned_.domain);
    Planned planned = plan_group(decisions_, askers, room);
    if (std::holds_alternative<Setback>(planned)) return std::nullopt;
    return PreemptionPlan{std::get<Plan>(std::move(planned)), victims, true};
  };
  const auto has_affinity = [](const Pod* asker) { return !asker->needs().affinity.empty(); };
  if (!to_beat && std::ranges::none_of(askers.members(), has_affinity) && !place_without(candidates))
    return std::nullopt;

  VictimChoice choice(right, candidates, lacking, effort_);
  lacking.for_each([&](std::string_view resource, Amount amount) {
    choice.require(amount, [&](const Victim& victim) {
      Amount held = 0;
      for (const Pod* pod : victim.pods) held += suitable.contains(pod->node) ? pod->request().get(resource) : 0;
      return held;
    });
  });
  choice.require_headroom();
  choice.require([&](const Victims& victims) {
    const std::optional<PreemptionPlan> plan = effort_.is_spent() ? std::nullopt : place_without(victims);
    return plan && places_all(*plan, nullptr) && right.has_kept_guarantees(lacking_on_nodes(plan->placement));
  });
  const std::optional<Chosen> chosen = choice.choose(to_beat);
  std::optional<PreemptionPlan> plan = chosen ? place_without(chosen->victims) : std::nullopt;
  if (!plan) return plan;
  for (const Victim* victim : plan->victims) right.take(*victim);
  spare_the_needless(*plan, right);
  return plan;
}

}  // namespace rota
