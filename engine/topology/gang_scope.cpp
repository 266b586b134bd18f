#include "engine/topology/gang_scope.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace rota {
namespace {

bool is_of_a_task_group(const Pod& pod) {
  return pod.spec.placeholder || (!pod.spec.task_group.empty() && pod.app->gang.phase != GangPhase::Ordinary);
}

}  // namespace

GangId gang_scope_of(const Pod& pod) {
  if (pod.group != nullptr) return gang_id_of(*pod.group);
  return GangId{is_of_a_task_group(pod) ? static_cast<Seq>(pod.app_id) : static_cast<Seq>(pod.id)};
}

std::vector<const Pod*> askers_beside(const Pod& pod) {
  if (pod.group == nullptr && !is_of_a_task_group(pod))
    return topology_of(pod) ? std::vector{&pod} : std::vector<const Pod*>();
  const GangId scope = gang_scope_of(pod);
  std::vector<const Pod*> askers;
  for (const auto& [id, other] : pod.group != nullptr ? pod.group->pods : pod.app->pods) {
    if (is_live(other->state) && topology_of(*other) && gang_scope_of(*other) == scope) askers.push_back(other);
  }
  return askers;
}

std::string_view set_name_of(const Pod& pod) {
  return pod.group != nullptr && pod.group->terms->topology ? std::string_view() : pod.spec.membership->set;
}

const Node* foothold_of(const Pod& pod) {
  if (is_standing(pod.state)) return pod.node;
  return pod.reservation == ReservationKind::Preemption ? pod.reserved_node : nullptr;
}

bool is_ranked_before(const Pod* first, const Pod* second) {
  return std::tie(first->spec.membership->rank, first->id) < std::tie(second->spec.membership->rank, second->id);
}

std::string count_members(std::int64_t members) {
  return std::to_string(members) + (members == 1 ? " member" : " members");
}

double dominant_share(const Resources& request, const Resources& capacity) {
  double share = 0;
  request.for_each([&](std::string_view resource, Amount asked) {
    // Every member asks for one pod, which would hide the difference between small ones.
    if (resource == kPods) return;
    const Amount total = std::max<Amount>(capacity.get(resource), 1);
    share = std::max(share, static_cast<double>(asked) / static_cast<double>(total));
  });
  return share;
}

const Pod& commonest_of(std::span<const Pod* const> members, const Resources& capacity) {
  std::map<ShapeId, std::pair<std::size_t, const Pod*>> shapes;
  for (const Pod* pod : members) ++shapes.try_emplace(pod->shape_id, 0, pod).first->second.first;
  const auto weight = [&capacity](const auto& entry) {
    return std::pair(entry.second.first, dominant_share(entry.second.second->request(), capacity));
  };
  return *std::ranges::max_element(shapes, {}, weight)->second.second;
}

}  // namespace rota
