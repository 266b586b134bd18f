// What each event makes stale in the line.

#include <algorithm>

#include "engine/schedule/line.h"

namespace rota {

void Line::ease_limits(const App& app) {
  wakeups_.note(Change::LimitEased);
  for (const Usage* account : app.accounts) sieves_.stir(*account);
}

void Line::pod_changed(const Pod& pod, const PodBefore& before) {
  if (pod.is_foreign()) return;
  if (before.state == PodState::Pending) {
    leave(pod.id);
    if (pod.state != PodState::Pending) retries_.set(pod.id, std::nullopt);
  }
  if (pod.state == PodState::Pending) arrivals_.push_back(pod.id);
  if (pod.group != nullptr && before.state != pod.state) stale_groups_.insert(pod.group_id);

  const App& app = before.app != nullptr ? *before.app : *pod.app;
  if (app.queue == nullptr || needs_rebuild_) return;
  const bool released = before.node != nullptr && (pod.node == nullptr || before.shape_id != pod.shape_id);
  const bool withdrew_reservation = before.reserved_node != nullptr && before.reservation != ReservationKind::Holder &&
                                    pod.reserved_node == nullptr && pod.node == nullptr;
  if (before.state == PodState::Terminating && released) {
    // Headroom was held for a DaemonSet pod that waits for this node.
    for (const Pod* holder : before.node->reserved) {
      if (holder->reservation == ReservationKind::DaemonSet) ease_limits(*holder->app);
    }
  }
  if (released || withdrew_reservation || (pod.state == PodState::Terminating && before.state != pod.state))
    ease_limits(app);
  // Its gang may now miss it, and be let past a budget.
  if (pod.state == PodState::Terminating && journal_.state().meters) touch(app);
  if (journal_.state().meters && (released || before.node != pod.node)) order_.touch_user(app);
  if (released || (before.node == nullptr && before.state != PodState::Pending && pod.node != nullptr)) {
    order_.touch(order_.branch_of(*app.queue));
    touch(app);
  }
}

void Line::app_changed(const App& app) {
  if (app.queue == nullptr || needs_rebuild_) return;
  const bool may_have_freed_slot = !app.holds_slot() && (app.started || app.state == AppState::Resuming ||
                                                         app.state == AppState::Failing || app.placeholders.live() > 0);
  if (may_have_freed_slot && order_.branch_of(*app.queue).limits_apps) ease_limits(app);
  const auto found = applicants_.find(app.id);
  if (found == applicants_.end()) return;
  Applicant& applicant = found->second;
  touch(applicant);
  if (std::exchange(applicant.waits_for_gang, waits_for_gang(app)) != waits_for_gang(app)) reconsider_pods(app.pods);
}

void Line::group_changed(const PodGroup& group) {
  stale_groups_.insert(group.id);
  // Quota that was held for it may be free again.
  if (const App* app = journal_.state().find_app(group.app)) ease_limits(*app);
  const auto is_picked = [](const auto& entry) {
    return entry.second->state == PodState::Pending && entry.second->pick != Pick::None;
  };
  if (group.picked > 0) arrivals_.push_back(std::ranges::find_if(group.pods, is_picked)->first);
}

void Line::pod_forgetting(const Pod& pod) {
  if (pod.group != nullptr) stale_groups_.insert(pod.group_id);
}

void Line::app_commanded(const App& app, const Queue& leaf_before) {
  renew(app.id);
  if (app.queue == &leaf_before) return;
  // It may have been the old leaf's holder, and have had a slot there.
  if (const auto found = applicants_.find(app.id); found != applicants_.end()) {
    for (const auto& [key, ask] : found->second.asks) {
      if (ask.hold == Hold::Holder && !ask.pods.empty()) arrivals_.push_back(ask.head().id);
    }
  }
  wakeups_.note(Change::LimitEased);
  sieves_.stir_all_at_limits();
}

void Line::queue_changed(const Queue& queue) {
  Branch* branch = order_.find(queue);
  if (branch == nullptr) return;
  if (orders_users(*queue.config) != (branch->users != nullptr)) return config_changed();
  if (branch->users) branch->users->touch_all();
  QueueOrder::read_limits(*branch);
  order_.touch(*branch);
  wakeups_.note(Change::LimitEased);
  sieves_.stir_all_at_limits();
  for (const auto& [id, app] : queue.apps) touch(*app);
}

void Line::config_changed() {
  needs_rebuild_ = true;
  wakeups_.note(Change::LimitEased);
}

void Line::queue_removing(const Queue& queue) {
  refresh();
  if (Branch* branch = order_.find(queue)) candidates_.forget_news(*branch);
  order_.remove(queue);
}

}  // namespace rota
