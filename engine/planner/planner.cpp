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

// Last, since members may have swapped their nodes. They come in the order in which they were fitted.
void choose_devices(Placer& placer, Plan& plan) {
  Placer::Trial trial(placer);
  for (Assignment& each : plan.assignments) {
    each.devices = placer.choose_devices(*each.pod, *each.node);
    plan.charge += each.devices->extra;
    if (&each != &plan.assignments.back()) trial.add(*each.pod, *each.node);
  }
}

Planned plan_sets(const Decisions& decisions, const Group& group, const GangSets& gang, Room& room, FitClass* known) {
  Planned planned;  // Every path returns this one, which spares each pod a move of its plan.
  if (const std::optional<Shortfall> limit = room.find_limit(group, group.request())) {
    planned = Setback{.limit = limit};
    return planned;
  }
  Plan& plan = std::get<Plan>(planned);
  plan.charge = group.request();
  const bool found = known != nullptr && group.members().size() == 1 && gang.sets.empty()
                         ? assign(decisions.placer, group.first(), *known, room, plan)
                         : assign_together(decisions, group, gang, room, plan);
  if (!found) {
    planned = Setback{.lacks_nodes = true};
  } else if (may_have_devices(group)) {
    choose_devices(decisions.placer, plan);
    // One member's devices may take the headroom that a later one states.
    const bool costs_more = plan.assignments.size() > 1 && plan.charge != group.request();
    if (const std::optional<Shortfall> limit = costs_more ? room.find_limit(group, plan.charge) : std::nullopt) {
      planned = Setback{.limit = limit, .lacks_nodes = true};
    }
  }
  return planned;
}

}  // namespace

bool may_have_devices(const Group& group) {
  return !group.request().extended().empty() || std::ranges::any_of(group.members(), &Pod::uses_device_claims);
}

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
