#include "engine/planner/set_assignment.h"

#include <algorithm>
#include <map>

#include "engine/planner/domain_search.h"
#include "engine/planner/least_harm.h"
#include "engine/planner/placing_order.h"
#include "engine/planner/set_placing.h"

namespace rota {
namespace {

// Once they are used up, a set that fails sends no earlier one to its next candidate.
constexpr std::int64_t kStepsOfBacktracking = 200'000;

const Region& bounds_of(const GangSets& gang, const MemberSet& set, const Room& room) {
  const auto first = std::ranges::find_if(gang.sets, [](const MemberSet& each) { return each.confines.binds(); });
  const bool is_assigned = room.assigned_domain() != nullptr && first != gang.sets.end() && &*first == &set;
  return is_assigned ? *room.assigned_domain() : set.bounds();
}

bool place_by_procedure(const Decisions& decisions, const GangSets& gang, std::span<const Pod* const> others,
                        Room& room, Plan& plan) {
  struct Choice {
    std::size_t members_before = 0;
    std::size_t candidate = 0;
  };
  Draft draft(decisions.placer, room, plan);
  std::vector<Choice> choices;
  std::int64_t steps = 0;
  for (Choice next;;) {
    if (choices.size() == gang.sets.size()) {
      if (add_in_order(others, draft)) return true;
      steps += std::ssize(others);
    } else {
      const MemberSet& set = gang.sets[choices.size()];
      SetPlacing placing(decisions.state, set, bounds_of(gang, set, room), draft);
      const std::optional<std::size_t> taken = placing.place(next.candidate);
      steps += placing.steps();
      if (taken) {
        choices.push_back({next.members_before, *taken});
        next = {.members_before = draft.size()};
        continue;
      }
    }
    if (choices.empty() || steps > kStepsOfBacktracking) break;
    next = {choices.back().members_before, choices.back().candidate + 1};
    choices.pop_back();
    draft.cut_to(next.members_before);
  }
  draft.clear();
  return false;
}

// Whether counting room tells all, so that no search can succeed where the procedure has failed.
bool is_settled_by_counting(Placer& placer, const GangSets& gang) {
  const std::vector<const Pod*>& members = gang.sets.front().members;
  return gang.sets.size() == 1 && gang.others.empty() && std::ranges::all_of(members, [&](const Pod* pod) {
           return pod->shape_id == members.front()->shape_id && !placer.heeds_other_pods(*placer.classify(*pod));
         });
}

// Members that can stand in for each other swap nodes, until those follow their ranks depth first.
void order_by_rank(Placer& placer, const MemberSet& set, std::span<const Pod* const> members,
                   const std::map<PodId, Assignment*>& places) {
  std::map<std::shared_ptr<FitClass>, std::vector<const Pod*>> by_class;
  for (const Pod* pod : members) by_class[placer.classify(*pod)].push_back(pod);
  for (const auto& [fit, pods] : by_class) {
    std::vector<Assignment*> theirs;
    for (const Pod* pod : pods) theirs.push_back(places.at(pod->id));
    std::ranges::stable_sort(theirs, {}, [&set](const Assignment* each) {
      return set.tree->around(*each->node, node_depth(set.confines.levels)).first_node;
    });
    for (std::size_t index = 0; index < pods.size(); ++index) theirs[index]->pod = pods[index];
  }
}

void order_by_rank(Placer& placer, const GangSets& gang, Plan& plan) {
  std::map<PodId, Assignment*> places;
  for (Assignment& each : plan.assignments) places.emplace(each.pod->id, &each);
  for (const MemberSet& set : gang.sets) {
    const std::shared_ptr<FitClass> fit = placer.classify(*set.members.front());
    const bool are_slices_alike =
        set.pin == nullptr && std::ssize(set.members) % set.confines.slice_size == 0 &&
        std::ranges::all_of(set.members, [&](const Pod* pod) { return placer.classify(*pod) == fit; });
    if (set.slices.empty() || are_slices_alike) {
      order_by_rank(placer, set, set.members, places);
    } else {
      for (const Slice& slice : set.slices) order_by_rank(placer, set, slice.members, places);
    }
  }
}

}  // namespace

bool assign_sets(const Decisions& decisions, const GangSets& gang, Room& room, Plan& plan) {
  Placer& placer = decisions.placer;
  const std::vector<const Pod*> others = in_placing_order(decisions, gang.others);
  const bool goes_by_harm = room.domain_rule() == DomainRule::LeastHarmful;
  if (!goes_by_harm) {
    if (place_by_procedure(decisions, gang, others, room, plan)) return true;
    if (is_settled_by_counting(placer, gang)) return false;
  }
  std::vector<DomainOptions> options;
  options.reserve(gang.sets.size());
  std::vector<const Pod*> members;
  for (const MemberSet& set : gang.sets) {
    options.emplace_back(placer, room, set, bounds_of(gang, set, room));
    members.insert(members.end(), set.members.begin(), set.members.end());
  }
  members.insert(members.end(), others.begin(), others.end());
  const bool found = (goes_by_harm && take_least_harmful_domains(decisions, options, others, room, plan)) ||
                     search_domains(decisions, options, in_placing_order(decisions, members), room, plan);
  if (found) order_by_rank(placer, gang, plan);
  return found;
}

}  // namespace rota
