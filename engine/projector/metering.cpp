#include "engine/projector/metering.h"

#include <algorithm>
#include <utility>

#include "engine/model/check.h"
#include "engine/projector/folds.h"

namespace rota::metering {
namespace {

const Resources& limits_for(const BudgetPolicy& policy, std::string_view user) {
  if (user.empty()) return policy.limits;
  const auto named = std::ranges::lower_bound(policy.users, user, {}, &UserBudget::user);
  return named != policy.users.end() && named->user == user ? named->limits : policy.per_user;
}

bool meters_users(const QueueConfig& queue) {
  return orders_users(queue) || !queue.policy.budgets->per_user.empty() || !queue.policy.budgets->users.empty();
}

Duration half_life_of_children(const Queue* parent) {
  return parent == nullptr ? Duration() : parent->policy().fair_share->half_life;
}

Duration half_life_of_users(const QueueConfig& queue) {
  return orders_users(queue) ? queue.policy.fair_share->half_life : Duration();
}

bool needs_meters(const Queue& queue) {
  return half_life_of_children(queue.parent) > Duration::zero() || !queue.policy().budgets->limits.empty() ||
         meters_users(*queue.config);
}

QueueMeters& meters_at(State& state, const std::string& path) {
  if (!state.meters) state.meters = std::make_unique<Meters>();
  QueueMeters& meters = state.meters->queues[path];
  meters.own.queue = path;
  return meters;
}

void set_half_life(const State& state, MeterRecord& meter, Duration half_life) {
  if (half_life <= Duration::zero()) return meter.account.reset();
  ROTA_CHECK(tick_of(half_life) > Duration::zero(), "the half-life over " + meter.queue + " is too short");
  if (!meter.account) meter.account = AccountRecord{.until = state.time, .charged_at = state.time};
  if (meter.account->half_life == half_life) return;
  advance(*meter.account, held_under(state, meter), state.time);
  meter.account->half_life = half_life;
  meter.account->half_life_since = state.time;
}

void set_limits(const State& state, MeterRecord& meter, const BudgetPolicy& policy) {
  const Resources& limits = limits_for(policy, meter.user);
  if (limits.empty()) return meter.spending.reset();
  if (!meter.spending) meter.spending = SpendingRecord{.until = state.time};
  if (meter.spending->terms == policy.terms && meter.spending->limits == limits) return;
  set_budgets(*meter.spending, policy.terms, limits, held_under(state, meter), state.time);
}

bool is_blank(const MeterRecord& meter) { return !meter.account && !meter.spending; }

void follow_user(const State& state, QueueMeters& meters, const QueueConfig& queue, const std::string& user) {
  if (user.empty()) return;
  const auto entry = meters.users.try_emplace(user, MeterRecord{meters.own.queue, user}).first;
  set_half_life(state, entry->second, half_life_of_users(queue));
  set_limits(state, entry->second, *queue.policy.budgets);
  if (is_blank(entry->second)) meters.users.erase(entry);
}

void follow_known_users(const State& state, QueueMeters& meters, const QueueConfig& queue) {
  for (auto next = meters.users.begin(); next != meters.users.end();) {
    follow_user(state, meters, queue, std::string((next++)->first));
  }
}

// What a dynamic queue has left behind follows the template from which it would come back.
void follow_template(const State& state, QueueMeters& meters) {
  const std::string& path = meters.own.queue;
  QueueConfig model;
  for (std::string_view above = parent_path(path); !above.empty(); above = parent_path(above)) {
    const Queue* queue = state.find_queue(above);
    if (queue == nullptr || !queue->config->child_template) continue;
    model.policy = queue->config->child_template->policy;
    break;
  }
  if (meters.own.account) set_half_life(state, meters.own, half_life_of_children(state.find_queue(parent_path(path))));
  if (meters.own.spending) set_limits(state, meters.own, *model.policy.budgets);
  follow_known_users(state, meters, model);
}

void note(const State& state, const Pod& pod, const HoldingChange& change, bool is_late) {
  const auto note_in = [&](const Queue& queue, MeterRecord& meter) {
    if (is_blank(meter)) return;
    const Resources& held = held_under(queue, meter.user);
    if (meter.account) note_change(*meter.account, held, change, is_late, state.time);
    if (!meter.spending) return;
    advance(*meter.spending, held, state.time);
    if (change.time < state.time) take_back(*meter.spending, change.request, change.time);
  };
  for_each_meter_over(*pod.app, note_in);
}

// Of one whose pods hold nothing.
void drop_what_has_run_out(MeterRecord& meter, Time now) {
  if (meter.account) advance(*meter.account, {}, now);
  if (meter.spending) advance(*meter.spending, {}, now);
  const auto is_marked = [now](const BudgetRecord& budget) { return budget.spent_until || budget.warned_until > now; };
  const bool has_spent =
      meter.spending && (!meter.spending->spent.empty() || std::ranges::any_of(meter.spending->budgets, is_marked));
  if (has_spent || (meter.account && !meter.account->sum.empty())) return;
  meter.account.reset();
  meter.spending.reset();
}

bool is_awaited(const Queue& queue, const std::string& user) {
  return queue.users.contains(user) ||
         std::ranges::binary_search(queue.policy().budgets->users, user, {}, &UserBudget::user);
}

void drop_unused(State& state) {
  std::erase_if(state.meters->queues, [&state](const auto& entry) {
    return is_blank(entry.second.own) && entry.second.users.empty() && !state.queues.contains(entry.first);
  });
  if (state.meters->queues.empty()) state.meters.reset();
}

}  // namespace

void follow_queue(State& state, Queue& queue) {
  if (!needs_meters(queue)) {
    queue.meters = nullptr;
    if (state.meters) state.meters->queues.erase(queue.path());
    return;
  }
  QueueMeters& meters = meters_at(state, queue.path());
  queue.meters = &meters;
  set_half_life(state, meters.own, half_life_of_children(queue.parent));
  set_limits(state, meters.own, *queue.policy().budgets);
  follow_known_users(state, meters, *queue.config);
  if (!meters_users(*queue.config)) return;
  for (const auto& [user, usage] : queue.users) follow_user(state, meters, *queue.config, user);
  for (const UserBudget& named : queue.policy().budgets->users) follow_user(state, meters, *queue.config, named.user);
}

void follow_config(State& state) {
  for (auto& [path, queue] : state.queues) follow_queue(state, queue);
  if (!state.meters) return;
  for (auto& [path, meters] : state.meters->queues) {
    if (!state.queues.contains(path)) follow_template(state, meters);
  }
  drop_unused(state);
}

void forget_queue(State& state, const Queue& queue) {
  if (queue.meters != nullptr && queue.managed) state.meters->queues.erase(queue.path());
}

void admit(const State& state, const App& app) {
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    if (queue->meters == nullptr || !meters_users(*queue->config) || queue->meters->users.contains(app.spec->user))
      continue;
    follow_user(state, *queue->meters, *queue->config, app.spec->user);
  }
}

void note_start(const State& state, const Pod& pod, bool is_late) {
  note(state, pod, {.time = state.time, .request = pod.request()}, is_late);
}

void note_end(const State& state, const Pod& pod, Time end, bool is_late) {
  note(state, pod, {.time = end, .request = pod.request(), .ends = true, .held_since = pod.accrued_until}, is_late);
}

// A pod that is adopted after an outage gets its devices at once, which must not close the books on the outage.
void note_resize(const State& state, const Pod& pod, const PodShape& next) {
  const bool is_late = pod.cause == Cause::Adopted && pod.allocated == state.time;
  note_end(state, pod, state.time, is_late);
  if (is_late) note(state, pod, {.time = state.time, .request = next.request}, is_late);
}

void sweep(State& state) {
  for (auto& [path, meters] : state.meters->queues) {
    const Queue* queue = state.find_queue(path);
    if (queue == nullptr) drop_what_has_run_out(meters.own, state.time);
    for (auto& [user, meter] : meters.users) {
      if (queue == nullptr || !is_awaited(*queue, user)) drop_what_has_run_out(meter, state.time);
    }
    std::erase_if(meters.users, [](const auto& entry) { return is_blank(entry.second); });
  }
  drop_unused(state);
}

bool restore(State& state, MeterRecord meter) {
  QueueMeters& meters = meters_at(state, meter.queue);
  MeterRecord& place = meter.user.empty() ? meters.own : meters.users[meter.user];
  return is_blank(std::exchange(place, std::move(meter)));
}

void relink(State& state) {
  for (auto& [path, queue] : state.queues) {
    if (needs_meters(queue)) queue.meters = &meters_at(state, path);
  }
}

}  // namespace rota::metering

namespace rota::folds {

void fold(State& state, const BudgetMarked& event) {
  ROTA_CHECK(find_meter(state, event.queue, event.user) != nullptr, event.queue + " has no such budget");
  QueueMeters& meters = state.meters->queues.at(event.queue);
  std::optional<SpendingRecord>& spending = (event.user.empty() ? meters.own : meters.users.at(event.user)).spending;
  ROTA_CHECK(spending && spending->limits.find(event.resource), event.queue + " has no budget for " + event.resource);
  const auto budget = std::ranges::find(spending->budgets, event.resource, &BudgetRecord::resource);
  ROTA_CHECK(budget != spending->budgets.end(), event.queue + " does not count " + event.resource);
  if (event.mark == BudgetMark::Warned) budget->warned_until = event.period_end;
  if (event.mark == BudgetMark::Spent) budget->spent_until = event.period_end;
  if (event.mark == BudgetMark::Lifted) budget->spent_until.reset();
}

}  // namespace rota::folds
