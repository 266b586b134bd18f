#include "engine/gang/room_holds.h"

#include <algorithm>
#include <utility>

#include "engine/queues/directives.h"
#include "engine/queues/pod_groups.h"

namespace rota {

RoomHolds::RoomHolds(Journal& journal) : journal_(journal) {
  for (const auto& [id, group] : journal.state().groups) {
    for (const auto& [pod_id, pod] : group.pods) {
      if (pod->state == PodState::Terminating && !pod->doom) being_deleted_.insert(pod_id);
    }
  }
}

void RoomHolds::pod_changed(const Pod& pod, const PodBefore& before) {
  if (pod.state == PodState::Terminating && !pod.doom) being_deleted_.insert(pod.id);
  if (before.node == nullptr || pod.node != nullptr) return;
  const bool is_lost = before.state == PodState::Terminating
                           ? being_deleted_.erase(pod.id) > 0
                           : pod.state != PodState::Succeeded && pod.cause != Cause::Preempted;
  const Time until = journal_.now() + journal_.state().config->settings.gang_hold_time();
  if (is_lost)
    losses_.emplace_back(pod.group_id, RoomHold{pod.id, before.node->id, without_models(before.shape->request), until});
}

std::int64_t RoomHolds::most_holds_of(const PodGroup& group) const {
  return group.standing == 0 || is_suspended(journal_.state().apps.at(group.app)) ? 0 : shortfall_of(group);
}

void RoomHolds::record_losses() {
  for (auto& [id, hold] : std::exchange(losses_, {})) {
    const PodGroup* group = journal_.state().find_group(id);
    if (group == nullptr || hold.until <= journal_.now()) continue;
    const PodId lost = hold.lost;
    // Its bind has been refused again.
    if (std::ranges::count(group->holds, lost, &RoomHold::lost) > 0) journal_.record(RoomHoldSet{id, lost});
    trim(*group);  // Holds that ran out while Rota was away must not take the new one's place.
    if (std::ssize(group->holds) < most_holds_of(*group))
      journal_.record(RoomHoldSet{id, lost, Shared(std::move(hold))});
  }
}

// Each member ends one hold: of its size on its node, or else on its node, or else of its size.
void RoomHolds::use_up(const PodGroup& group, const Plan& plan) {
  if (group.holds.empty()) return;
  std::vector<Assignment> members(plan.assignments.begin(), plan.assignments.end());
  const auto end_holds = [&](auto belongs_to) {
    std::erase_if(members, [&](const Assignment& member) {
      const auto hold =
          std::ranges::find_if(group.holds, [&](const RoomHold& each) { return belongs_to(each, member); });
      if (hold == group.holds.end()) return false;
      journal_.record(RoomHoldSet{group.id, hold->lost});
      return true;
    });
  };
  const auto has_node = [](const RoomHold& hold, const Assignment& member) { return hold.node == member.node->id; };
  const auto has_size = [](const RoomHold& hold, const Assignment& member) {
    return hold.request == without_models(member.pod->request());
  };
  end_holds(
      [&](const RoomHold& hold, const Assignment& member) { return has_node(hold, member) && has_size(hold, member); });
  end_holds(has_node);
  end_holds(has_size);
}

void RoomHolds::trim(const PodGroup& group) {
  const std::int64_t most = group.holds.empty() ? 0 : most_holds_of(group);
  std::optional<Time> next;
  for (const RoomHold& hold : std::vector(group.holds)) {
    if (hold.until <= journal_.now() || std::ssize(group.holds) > most) {
      journal_.record(RoomHoldSet{group.id, hold.lost});
    } else {
      next = earliest(next, hold.until);
    }
  }
  ends_.set(group.id, next);
}

}  // namespace rota
