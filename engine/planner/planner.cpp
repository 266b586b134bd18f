#include "engine/planner/planner.h"

#include <algorithm>

#include "engine/model/check.h"
#include "engine/planner/gang_search.h"
#include "engine/planner/placing_order.h"
#include "engine/planner/set_assignment.h"
#include "engine/queues/headroom.h"

namespace rota {
namespace {

bool assign(Placer& placer, const Pod& pod, FitClass& fit, Room& room, Plan& plan) {
  const Node* node = room.take_node(pod, fit);
  if (node == nullptr) return false;
  plan.assignments.push_back({&pod, node, placer.choose_volumes(pod, *node)});
  return true;
}

bool assign_together(const Decisions& decisions, const Group& group, const GangSets& gang, Room& room, Plan& plan) {
  const auto backs_off = [&decisions](const Pod* pod) { return pod->retry_at > decisions.journal.now(); };
  if (!gang.sets.empty()) {
    const bool may_go = room.domain_rule() != DomainRule::Tightest || std::ranges::none_of(group.members(), backs_off);
    return may_go && assign_sets(decisions, gang, room, plan);
  }
  const std::vector<const Pod*> members = in_placing_order(decisions, group.members());
  Draft draft(decisions.placer, room, plan);
  return add_in_order(members, draft) || (members.size() > 1 && std::ranges::none_of(members, backs_off) &&
                                          search_for_nodes(decisions.state, members, draft));
}

Planned plan_sets(const Decisions& decisions, const Group& group, const GangSets& gang, Room& room, FitClass* known) {
  Planned planned;  // Every path returns this one, which spares each pod a move of its plan.
  if (const std::optional<Shortfall> limit = room.find_limit(group)) {
    planned = Setback{.limit = limit};
    return planned;
  }
  Plan& plan = std::get<Plan>(planned);
  plan.charge = group.request();
  const bool found = known != nullptr && group.members().size() == 1 && gang.sets.empty()
                         ? assign(decisions.placer, group.first(), *known, room, plan)
                         : assign_together(decisions, group, gang, room, plan);
  if (!found) planned = Setback{.lacks_nodes = true};
  return planned;
}

}  // namespace

std::int64_t Room::count_seats(const Pod& pod, const Node& node) {
  return times_fitting(pod.request(), most_room(pod, node), kMostSeats);
}

Planned plan_group(const Decisions& decisions, const Group& group, Room& room, FitClass* known) {
  ROTA_CHECK(group.app().queue != nullptr, "application " + group.app().spec->id + " is scheduled outside a queue");
  if (!asks_for_topology(group) || room.domain_rule() == DomainRule::None) {
    static const GangSets kNoSets;
    return plan_sets(decisions, group, kNoSets, room, known);
  }
  GangSets gang = sets_of(decisions.state, decisions.placer, group);
  if (!gang.unsupported.empty()) return Setback();
  if (room.domain_rule() != DomainRule::Tightest) gang.drop_preferences();
  return plan_sets(decisions, group, gang, room, known);
}

}  // namespace rota
