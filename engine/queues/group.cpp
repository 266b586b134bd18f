#include "engine/queues/group.h"

#include <algorithm>

#include "engine/model/check.h"
#include "engine/projector/run_times.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

bool is_waiting(const Pod& pod) { return pod.state == PodState::Pending && !pod.doom; }

template <typename Visit>
void for_each_waiting_placeholder(const App& app, Visit visit) {
  for (const auto& [id, pod] : app.pods) {
    if (pod->spec.placeholder && is_waiting(*pod)) visit(*pod);
  }
}

}  // namespace

void Group::add(const Pod& pod) {
  gang_request_ += pod.request();
  members_.push_back(&pod);
  if (pod.priority() >= first().priority()) return;
  // The one that was first goes back to its place in log order.
  const auto place = std::ranges::upper_bound(members_.begin() + 1, members_.end() - 1, first().id, {}, &Pod::id);
  std::rotate(members_.begin(), members_.begin() + 1, place);
  std::rotate(members_.begin(), members_.end() - 1, members_.end());
}

std::optional<Group> Group::of(const Pod& pod) {
  ROTA_CHECK(pod.state == PodState::Pending, "pod " + qualified_name(pod.spec) + " is scheduled but is not Pending");
  std::optional<Group> group;
  if (pod.spec.placeholder) {
    group = gang_of(*pod.app);
  } else if (pod.group != nullptr && pod.pick != Pick::None) {
    group = picked_of(*pod.group);
  } else if (pod.group == nullptr || is_free_to_go(pod)) {
    group.emplace().members_.push_back(&pod);
  }
  return group;
}

std::optional<Group> Group::of(const State& state, GangId gang) {
  const auto seq = static_cast<Seq>(gang);
  if (const App* app = state.find_app(AppId{seq})) return gang_of(*app);
  if (const PodGroup* group = state.find_group(GroupId{seq})) return picked_of(*group);
  const Pod* pod = state.find_pod(PodId{seq});
  return pod != nullptr && is_waiting(*pod) && gang_id_of(*pod) == gang ? of(*pod) : std::nullopt;
}

std::optional<Group> Group::gang_of(const App& app) {
  // It runs on while the pods of its last run terminate.
  const bool may_gather = app.state == AppState::Accepted || (app.gang.has_formed_anew && counts_as_running(app.state));
  if (app.gang.phase != GangPhase::Gathering || !may_gather || !app.gang.open_orders.empty()) return std::nullopt;
  Group gang;
  gang.members_.reserve(app.placeholders.pending());
  for_each_waiting_placeholder(app, [&gang](const Pod& pod) { gang.add(pod); });
  if (gang.members_.empty()) return std::nullopt;
  return gang;
}

std::optional<Group> Group::picked_of(const PodGroup& group) {
  if (group.picked == 0) return std::nullopt;
  Group gang;
  gang.members_.reserve(group.picked);
  for (const auto& [id, pod] : group.pods) {
    if (pod->state != PodState::Pending || pod->pick == Pick::None) continue;
    if (pod->doom || !is_free_to_go(*pod)) return std::nullopt;
    gang.add(*pod);
  }
  return gang;
}

std::optional<Group> Group::with_extras(Time now) const {
  const PodGroup* group = first().group;
  if (first().pick != Pick::ToStart || group->pending == group->picked) return std::nullopt;
  Group all = *this;
  for (const auto& [id, pod] : group->pods) {
    if (!is_waiting(*pod) || pod->pick != Pick::None || pod->retry_at > now || is_held_by_budget(*pod)) continue;
    all.gang_request_ += pod->request();
    all.members_.push_back(pod);
  }
  std::ranges::sort(all.members_.begin() + 1, all.members_.end(), {}, &Pod::id);
  return all.members_.size() > members_.size() ? std::optional(std::move(all)) : std::nullopt;
}

RunTime Group::run_time() const {
  if (members_.size() == 1 || first().spec.placeholder) return first().run_time();
  std::optional<RunTime> longest;
  for (const Pod* member : members_) run_times::stretch(longest, member->run_time());
  return longest.value_or(RunTime());
}

Resources beyond_holds(const Pod& pod, const Resources& request) {
  if (pod.pick != Pick::ToMend) return request;
  Resources rest;
  request.for_each([&](std::string_view resource, Amount asked) {
    if (const Amount held = pod.group->held.get(resource); asked > held) rest.set(resource, asked - held);
  });
  return rest;
}

Resources amount_waited_for(const State& state, const App& app, ShapeId shape) {
  Resources total;
  if (app.gang.phase == GangPhase::Gathering) {
    for_each_waiting_placeholder(app, [&total](const Pod& pod) { total += pod.request(); });
    return total;
  }
  if (!state.groups.empty()) {
    const auto oldest = std::ranges::find_if(
        app.pods, [shape](const auto& entry) { return entry.second->shape_id == shape && is_waiting(*entry.second); });
    const PodGroup* group = oldest == app.pods.end() ? nullptr : oldest->second->group;
    if (const std::optional<Group> gang = group != nullptr ? Group::picked_of(*group) : std::nullopt)
      return gang->request();
  }
  return state.shapes.at(shape).spec->request;
}

}  // namespace rota
