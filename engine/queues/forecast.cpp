#include "engine/queues/forecast.h"

#include <algorithm>

#include "engine/queues/limits.h"

namespace rota {

bool is_leaving(const Pod& pod) {
  return pod.state == PodState::Terminating && !(pod.doom && pod.doom->cause == Cause::Replaced);
}

bool awaits_cleared_room(const Pod& pod) {
  return pod.reservation == ReservationKind::Preemption || pod.reservation == ReservationKind::DaemonSet;
}

bool is_promised_headroom(const Pod& pod) {
  if (pod.reservation != ReservationKind::DaemonSet) return awaits_cleared_room(pod);
  return std::ranges::any_of(pod.reserved_node->pods,
                             [](const Pod* other) { return !other->is_foreign() && is_leaving(*other); });
}

Forecast::Forecast(const State& state) {
  for (const auto& [id, pod] : state.pods) {
    if (pod.app != nullptr) track(pod, *pod.app);
  }
}

void Forecast::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.app == nullptr) return;
  if (before.state == PodState::Terminating) {
    if (const auto left = leaving_pods_.extract(pod.id)) add_leaving(*before.app->queue, left.mapped(), -1);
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

void Forecast::withdraw_promise(const Pod& pod, const App& app) {
  if (const auto kept = promised_pods_.extract(pod.id)) renew_promise(app, kept.mapped() * -1);
}

void Forecast::track(const Pod& pod, const App& app) {
  if (is_leaving(pod)) add_leaving(*app.queue, leaving_pods_[pod.id] = pod.request(), 1);
  if (is_promised_headroom(pod)) renew_promise(app, promised_pods_[pod.id] = pod.request());
}

void Forecast::add_leaving(const Queue& leaf, const Resources& request, int sign) {
  for (const Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
    Resources& sum = leaving_[queue];
    sum.add(request, sign);
    if (sum.empty()) leaving_.erase(queue);
  }
}

// The application's accounts, and whether it needs a slot, may have changed too.
void Forecast::renew_promise(const App& app, const Resources& change) {
  if (change.empty() && !promises_.contains(app.id)) return;
  Promise& promise = promises_[app.id];
  enter(promise, -1);
  promise = {{promise.amounts.resources + change, app.holds_slot() ? 0 : 1}, app.accounts};
  if (promise.amounts.resources.empty()) {
    promises_.erase(app.id);
  } else {
    enter(promise, 1);
  }
}

void Forecast::enter(const Promise& promise, int sign) {
  for (const Usage* account : promise.accounts) {
    Promised& sum = promised_[account];
    sum.resources.add(promise.amounts.resources, sign);
    sum.slots += sign * promise.amounts.slots;
    if (sum.resources.empty()) promised_.erase(account);
  }
}

const Resources& Forecast::leaving(const Queue& queue) const {
  static const Resources kNothing;
  const auto found = leaving_.find(&queue);
  return found == leaving_.end() ? kNothing : found->second;
}

const Forecast::Promised& Forecast::promised(const Usage& account) const {
  static const Promised kNothing;
  const auto found = promised_.find(&account);
  return found == promised_.end() ? kNothing : found->second;
}

const Queue* Forecast::find_passed_limit(const App& app, const Resources& request, bool with_queue_maxima) const {
  const bool needs_slot = !app.holds_slot() && !promises_.contains(app.id);
  for (const Ceiling& ceiling : ceilings_of(app)) {
    const Promised& others = promised(*ceiling.usage);
    const bool is_queues = ceiling.scope == LimitScope::Queue;
    if (needs_slot && ceiling.max_applications > 0 && ceiling.usage->slots + others.slots >= ceiling.max_applications) {
      return ceiling.queue;
    }
    if (is_queues && !with_queue_maxima) continue;
    const Resources used = is_queues ? usage(*ceiling.queue) : ceiling.usage->allocated + others.resources;
    if (request.first_over(*ceiling.max, used)) return ceiling.queue;
  }
  return nullptr;
}

const Queue* Forecast::find_full_queue(const App& app, const Resources& request) const {
  return find_passed_limit(app, request, true);
}

bool Forecast::admits(const App& app, const Resources& request) const {
  return find_passed_limit(app, request, false) == nullptr;
}

}  // namespace rota
