#include "engine/queues/settled_usage.h"

#include <algorithm>

#include "engine/queues/group.h"
#include "engine/queues/models.h"

namespace rota {

bool is_leaving(const Pod& pod) {
  return pod.state == PodState::Terminating && !pod.overdue && !(pod.doom && pod.doom->cause == Cause::Replaced);
}

bool awaits_cleared_room(const Pod& pod) {
  return pod.reservation == ReservationKind::Preemption || pod.reservation == ReservationKind::DaemonSet;
}

bool is_promised_headroom(const Pod& pod) {
  if (pod.reservation != ReservationKind::DaemonSet) return awaits_cleared_room(pod);
  return std::ranges::any_of(pod.reserved_node->pods,
                             [](const Pod* other) { return !other->is_foreign() && is_leaving(*other); });
}

SettledUsage::SettledUsage(const State& state) : state_(state) {
  for (const auto& [id, group] : state.groups) SettledUsage::group_changed(group);
  for (const auto& [id, pod] : state.pods) {
    if (pod.app != nullptr) track(pod, *pod.app);
  }
}

void SettledUsage::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.app == nullptr) return;
  if (before.state == PodState::Terminating) {
    if (const auto left = leaving_pods_.extract(pod.id)) renew_leaving(*before.app, left.mapped() * -1);
    if (const auto left = overdue_pods_.extract(pod.id)) overdue_.add_to_queues(*before.app->queue, left.mapped(), -1);
  }
  if (before.reserved_node != nullptr) withdraw_promise(pod, *before.app);
  track(pod, *before.app);
  if (before.state != PodState::Terminating && pod.state != PodState::Terminating) return;
  for (const Pod* holder : before.node->reserved) {
    if (holder->reservation != ReservationKind::DaemonSet) continue;
    withdraw_promise(*holder, *holder->app);
    track(*holder, *holder->app);
  }
}

void SettledUsage::withdraw_promise(const Pod& pod, const App& app) {
  if (const auto kept = promised_pods_.extract(pod.id)) renew_promise(app, kept.mapped() * -1);
}

void SettledUsage::track(const Pod& pod, const App& app) {
  if (is_leaving(pod)) renew_leaving(app, leaving_pods_[pod.id] = pod.request());
  if (pod.overdue) overdue_.add_to_queues(*app.queue, overdue_pods_[pod.id] = pod.request(), 1);
  if (!is_promised_headroom(pod)) return;
  renew_promise(app, promised_pods_[pod.id] = pod.request() + models_at_most(pod.reserved_node->spec, pod.request()));
}

void SettledUsage::app_changed(const App& app) {
  renew_leaving(app, {});
  renew_promise(app, {});
  renew_holds(app, {});
}

void SettledUsage::group_changed(const PodGroup& group) {
  const auto promise = [this](AppId id, const Resources& change) {
    const App* app = state_.find_app(id);
    if (app == nullptr) return;
    renew_promise(*app, change);
    renew_holds(*app, change);
  };
  if (const auto old = held_for_groups_.extract(group.id)) promise(old.mapped().first, old.mapped().second * -1);
  if (group.held.empty()) return;
  held_for_groups_.try_emplace(group.id, group.app, group.held);
  promise(group.app, group.held);
}

void SettledUsage::renew_leaving(const App& app, const Resources& change) {
  if (change.empty() && !departures_.contains(app.id)) return;
  Posting& posting = departures_[app.id];
  const auto post = [&](int sign) {
    leaving_.add(posting.accounts, posting.resources, sign);
    paper_.add(posting.accounts, posting.resources, -sign);
  };
  post(-1);
  posting = {posting.resources + change, 0, app.accounts};
  if (posting.resources.empty()) {
    departures_.erase(app.id);
  } else {
    post(1);
  }
}

// The application's accounts, and whether it needs a slot, may have changed too.
void SettledUsage::renew_promise(const App& app, const Resources& change) {
  if (change.empty() && !promises_.contains(app.id)) return;
  Posting& promise = promises_[app.id];
  paper_.add(promise.accounts, promise.resources, -1, -promise.slots);
  promise = {promise.resources + change, app.holds_slot() ? 0 : 1, app.accounts};
  if (promise.resources.empty()) {
    promises_.erase(app.id);
  } else {
    paper_.add(promise.accounts, promise.resources, 1, promise.slots);
  }
}

void SettledUsage::renew_holds(const App& app, const Resources& change) {
  if (change.empty() && !holds_.contains(app.id)) return;
  Posting& posting = holds_[app.id];
  held_.add(posting.accounts, posting.resources, -1);
  posting = {posting.resources + change, 0, app.accounts};
  held_.add(posting.accounts, posting.resources, 1);
  if (posting.resources.empty()) holds_.erase(app.id);
}

std::optional<Shortfall> SettledUsage::find_shortfall(const App& app, const Resources& request,
                                                      LimitsMeant limits) const {
  return rota::find_shortfall(app, request,
                              {.paper = &paper_, .has_slot_on_paper = promises_.contains(app.id), .limits = limits});
}

std::optional<Shortfall> SettledUsage::find_limit_in_the_way(const Pod& pod, const Resources& request) const {
  std::optional<Shortfall> limit = rota::find_shortfall(*pod.app, request);
  if (limit || promises_.empty() || awaits_cleared_room(pod)) return limit;
  const Resources rest = beyond_holds(pod, request);
  if (!holds_.empty()) limit = rota::find_shortfall(*pod.app, rest, {.paper = &held_});
  return limit ? limit : find_shortfall(*pod.app, rest);
}

std::optional<Shortfall> SettledUsage::find_limit_in_the_way(const App& app, const Resources& request,
                                                             HeadroomQuery query) const {
  query.has_slot_on_paper = true;
  std::optional<Shortfall> limit = rota::find_shortfall(app, request, query);
  query.paper = &held_;
  if (!limit && !holds_.empty()) limit = rota::find_shortfall(app, request, query);
  query.paper = &paper_;
  return limit || promises_.empty() ? limit : rota::find_shortfall(app, request, query);
}

std::optional<Obstacle> SettledUsage::find_obstacle(const Pod& pod, const Resources& request) const {
  const std::optional<Shortfall> limit = find_limit_in_the_way(pod, request);
  if (!limit) return std::nullopt;
  if (rota::find_shortfall(*pod.app, request)) return obstacle_of(*limit);
  return Obstacle{.reason = WaitReason::QueueLimit,
                  .detail = "what is left of " + limit->ceiling.queue->path() +
                            " is held for pods that have preempted, or for a group that lost a member"};
}

}  // namespace rota
