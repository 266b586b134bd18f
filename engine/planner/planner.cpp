#include "engine/planner/planner.h"

#include <algorithm>
#include <map>

#include "engine/model/check.h"
#include "engine/planner/gang_search.h"
#include "engine/topology/gang_scope.h"

namespace rota {
namespace {

std::int64_t count_suitable_nodes(const Decisions& decisions, const Pod& pod) {
  const std::shared_ptr<FitClass> fit = decisions.placer.classify(pod);
  return std::ranges::count_if(decisions.state.nodes,
                               [&](const auto& entry) { return decisions.placer.suits(pod, *fit, entry.second); });
}

// Largest first, by dominant share of the cluster; then those that fewer nodes suit.
std::vector<const Pod*> in_placing_order(const Decisions& decisions, const Group& group) {
  std::vector<const Pod*> members(group.members().begin(), group.members().end());
  struct Size {
    double negated_share = 0;
    std::int64_t suitable_nodes = 0;
    const Pod* example = nullptr;
  };
  std::map<ShapeId, Size> sizes;
  std::map<double, int> shapes_of_share;
  for (const Pod* pod : members) {
    if (sizes.contains(pod->shape_id)) continue;
    const double share = dominant_share(pod->request(), decisions.state.capacity);
    sizes[pod->shape_id] = {.negated_share = -share, .example = pod};
    ++shapes_of_share[-share];
  }
  if (sizes.size() == 1) return members;
  for (auto& [shape, size] : sizes) {
    if (shapes_of_share.at(size.negated_share) > 1)
      size.suitable_nodes = count_suitable_nodes(decisions, *size.example);
  }
  std::ranges::stable_sort(members, {}, [&sizes](const Pod* pod) {
    const Size& size = sizes.at(pod->shape_id);
    return std::pair(size.negated_share, size.suitable_nodes);
  });
  return members;
}

bool assign(Placer& placer, const Pod& pod, FitClass& fit, Room& room, Plan& plan) {
  const Node* node = room.take_node(pod, fit);
  if (node == nullptr) return false;
  plan.assignments.push_back({&pod, node, placer.choose_volumes(pod, *node)});
  return true;
}

bool assign_together(const Decisions& decisions, const Group& group, Room& room, Plan& plan) {
  Placer& placer = decisions.placer;
  const std::vector<const Pod*> members = in_placing_order(decisions, group);
  Draft draft(placer, room, plan);
  if (std::ranges::all_of(members, [&](const Pod* pod) { return draft.add(*pod, *placer.classify(*pod)); }))
    return true;
  draft.clear();
  const auto backs_off = [&decisions](const Pod* pod) { return pod->retry_at > decisions.journal.now(); };
  return members.size() > 1 && std::ranges::none_of(members, backs_off) &&
         search_for_nodes(decisions.state, members, draft);
}

}  // namespace

Planned plan_group(const Decisions& decisions, const Group& group, Room& room, FitClass* known) {
  ROTA_CHECK(group.app().queue != nullptr, "application " + group.app().spec->id + " is scheduled outside a queue");
  Planned planned;  // Every path returns this one, which spares each pod a move of its plan.
  if (const std::optional<Shortfall> limit = room.find_limit(group)) {
    planned = Setback{.limit = limit};
    return planned;
  }
  Plan& plan = std::get<Plan>(planned);
  plan.charge = group.request();
  const bool found = known != nullptr && group.members().size() == 1
                         ? assign(decisions.placer, group.first(), *known, room, plan)
                         : assign_together(decisions, group, room, plan);
  if (!found) planned = Setback{.lacks_nodes = true};
  return planned;
}

}  // namespace rota
