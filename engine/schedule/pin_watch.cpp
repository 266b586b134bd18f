#include "engine/schedule/pin_watch.h"

#include <utility>

#include "engine/topology/gang_scope.h"

namespace rota {

PinWatch::PinWatch(const State& state, Line& line) : state_(state), line_(line) {
  for (const auto& [id, pod] : state.pods) watch(pod);
}

void PinWatch::watch(const Pod& pod) {
  if (pod.state == PodState::Pending && pod.spec.membership && topology_of(pod)) waiting_[pod.app_id].insert(pod.id);
}

void PinWatch::pod_changed(const Pod& pod, const PodBefore& before) {
  watch(pod);
  if (!before.state && pod.group != nullptr && topology_of(pod)->slice_size > 0) grown_.insert(pod.group_id);
  const auto app = waiting_.find(pod.app_id);
  if (app == waiting_.end() || !before.state) return;
  if (is_standing(*before.state) && !is_standing(pod.state)) loosened_.insert(pod.app_id);
  if (pod.state != PodState::Pending && app->second.erase(pod.id) > 0 && app->second.empty()) waiting_.erase(app);
}

void PinWatch::group_changed(const PodGroup& group) {
  if (!group.terms->topology || group.pending == 0 || waiting_.contains(group.app)) return;
  for (const auto& [id, pod] : group.pods) watch(*pod);
}

// Without slices, the first of the equal pods in a sieve wakes the next. Those that heed other pods share none.
void PinWatch::wake() {
  for (const GroupId id : std::exchange(grown_, {})) {
    if (const std::optional<Group> gang = Group::of(state_, GangId{static_cast<Seq>(id)}))
      line_.reconsider(gang->first().id);
  }
  for (const AppId id : std::exchange(loosened_, {})) {
    const auto app = waiting_.find(id);
    if (app == waiting_.end()) continue;
    std::set<std::tuple<GangId, std::string_view, ShapeId, std::uint64_t>> woken;
    for (const PodId pod_id : app->second) {
      const Pod& pod = state_.pods.at(pod_id);
      const GangId scope = gang_scope_of(pod);
      if (scope == GangId{static_cast<Seq>(pod_id)} || pod.pick == Pick::ToStart) continue;
      const Ask* ask = line_.ask_of(pod_id);
      const Sieve* sieve = ask != nullptr && ask->lane != nullptr ? ask->lane->sieve : nullptr;
      if (woken.emplace(scope, set_name_of(pod), pod.shape_id, sieve != nullptr ? sieve->serial : 0).second ||
          topology_of(pod)->slice_size > 0) {
        line_.reconsider(pod_id);
      }
    }
  }
}

}  // namespace rota
