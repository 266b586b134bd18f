#include "engine/topology/gang_scope.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace rota {
namespace {

bool is_of_a_task_group(const Pod& pod) {
  return pod.spec.placeholder || (!pod.spec.task_group.empty() && pod.app->gang.phase != GangPhase::Ordinary);
}

// Tells when a member that comes singly has seen enough of its gang. Of those that wait, of which there may be
// thousands, it needs to know only that it is not alone.
class ExtrasView {
 public:
  explicit ExtrasView(const Pod& extra)
      : extra_(extra),
        footholds_left_(extra.group != nullptr ? extra.group->standing + extra.group->reserving
                                               : extra.app->real.staying() + extra.app->placeholders.staying()) {}

  bool is_whole_with(const Pod& other, bool is_of_its_set) {
    const bool is_grouped = extra_.group != nullptr;
    if (is_grouped && other.group != extra_.group) return false;
    if (is_standing(other.state)) --footholds_left_;
    if (is_grouped && other.reserved_node != nullptr) --footholds_left_;
    if (is_of_its_set && other.state == PodState::Pending && !other.doom) ++waiting_;
    // An application does not count its reservations. They decide nothing where a member stands, but for slices.
    is_pinned_ = is_pinned_ || (is_of_its_set && is_standing(other.state) && topology_of(other)->slice_size == 0);
    return footholds_left_ == 0 && waiting_ > 1 && (is_grouped || is_pinned_);
  }

 private:
  const Pod& extra_;
  std::int64_t footholds_left_;
  std::int64_t waiting_ = 0;
  bool is_pinned_ = false;
};

}  // namespace

GangId gang_scope_of(const Pod& pod) {
  if (pod.group != nullptr) return gang_id_of(*pod.group);
  return GangId{is_of_a_task_group(pod) ? static_cast<Seq>(pod.app_id) : static_cast<Seq>(pod.id)};
}

std::vector<const Pod*> askers_beside(const Pod& pod) {
  const PodGroup* group = pod.group;
  if (group == nullptr && !is_of_a_task_group(pod)) {
    return topology_of(pod) ? std::vector{&pod} : std::vector<const Pod*>();
  }
  const GangId scope = gang_scope_of(pod);
  // A group keeps its ended pods, and an application may hold many groups.
  const auto& pods = group != nullptr && group->pods.size() < pod.app->pods.size() ? group->pods : pod.app->pods;
  const bool is_extra = gang_id_of(pod) == GangId{static_cast<Seq>(pod.id)};
  ExtrasView view(pod);
  std::vector<const Pod*> askers;
  for (const auto& [id, other] : pods) {
    if (!is_live(other->state)) continue;
    const bool asks = topology_of(*other) && gang_scope_of(*other) == scope;
    if (asks) askers.push_back(other);
    if (is_extra && view.is_whole_with(*other, asks && set_name_of(*other) == set_name_of(pod))) break;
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
