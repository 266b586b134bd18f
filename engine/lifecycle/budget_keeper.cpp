#include "engine/lifecycle/budget_keeper.h"

#include <algorithm>

#include "engine/lifecycle/transitions.h"
#include "engine/model/devices.h"
#include "engine/projector/meters.h"
#include "engine/queues/budgets.h"

namespace rota {
namespace {

// Null if it has no applications.
const Usage* usage_under(const State& state, const MeterRecord& meter) {
  const Queue* queue = state.find_queue(meter.queue);
  if (queue == nullptr || meter.user.empty()) return queue == nullptr ? nullptr : &queue->usage;
  const auto found = queue->users.find(meter.user);
  return found == queue->users.end() ? nullptr : &found->second;
}

// With nothing spent and nothing held, only an event can change anything.
std::optional<Time> next_check_of(const BudgetStatus& budget, const BudgetRecord& logged) {
  if (logged.spent_until) return logged.spent_until;
  if (budget.allocated == 0) return std::nullopt;
  const bool was_warned = logged.warned_until > budget.now;
  return budget.reaches(was_warned ? budget.limit : budget.warning_level()).value_or(budget.period_end);
}

}  // namespace

void BudgetKeeper::touch_all() {
  changed_.insert(holding_.begin(), holding_.end());
  for_each_meter(journal_.state(), [this](const MeterRecord& meter) {
    if (meter.spending) changed_.emplace(meter.queue, meter.user);
  });
}

void BudgetKeeper::touch_over(const App& app) {
  for_each_meter_over(app, [this](const Queue& /*queue*/, const MeterRecord& meter) {
    if (meter.spending) changed_.emplace(meter.queue, meter.user);
  });
}

void BudgetKeeper::welcome(const App& app) {
  if (!journal_.state().meters) return;
  touch_over(app);
  if (!changed_.empty()) newcomers_.push_back(app.id);
}

void BudgetKeeper::pod_changed(const Pod& pod, const PodBefore& before) {
  if (!journal_.state().meters || before.app == nullptr) return;
  if (before.node != pod.node || (pod.node != nullptr && before.shape_id != pod.shape_id)) touch_over(*before.app);
}

void BudgetKeeper::app_changed(const App& app) {
  if (app.id == AppId{journal_.state().seq}) welcome(app);
}

void BudgetKeeper::app_commanded(const App& app, const Queue& leaf_before) {
  if (app.queue != &leaf_before) welcome(app);
}

void BudgetKeeper::queue_changed(const Queue& queue) {
  if (queue.meters == nullptr) return;
  changed_.emplace(queue.path(), "");
  for (const auto& [user, meter] : queue.meters->users) changed_.emplace(queue.path(), user);
}

void BudgetKeeper::fire() {
  for (Spender& spender : checks_.take_due(journal_.now())) changed_.insert(std::move(spender));
  for (const Spender& spender : std::exchange(changed_, {})) check(spender);
  for (const AppId id : std::exchange(newcomers_, {})) {
    if (const App* app = journal_.state().find_app(id)) warn(*app);
  }
}

void BudgetKeeper::check(const Spender& spender) {
  const State& state = journal_.state();
  const auto find_spending = [&]() -> const SpendingRecord* {
    const MeterRecord* meter = find_meter(state, spender.first, spender.second);
    return meter != nullptr && meter->spending ? &*meter->spending : nullptr;
  };
  holding_.erase(spender);
  std::optional<Time> next;
  if (const SpendingRecord* spending = find_spending()) {
    const MeterRecord& meter = *find_meter(state, spender.first, spender.second);
    const bool is_in_use = usage_under(state, meter) != nullptr;
    const std::vector<BudgetStatus> budgets = budgets_of(state, meter, journal_.now());
    for (std::size_t index = 0; index < budgets.size(); ++index) {
      const BudgetStatus& budget = budgets[index];
      const BudgetRecord& logged = spending->budgets[index];
      mark(budget, logged, is_in_use);
      next = earliest(next, next_check_of(budget, logged));
      if (logged.spent_until && budget.limit > 0 && budget.terms.action == BudgetAction::Hold) holding_.insert(spender);
    }
  }
  checks_.set(spender, next);
}

void BudgetKeeper::mark(const BudgetStatus& budget, const BudgetRecord& logged, bool is_in_use) {
  // A budget of 0 is spent from the start, which is no news while nobody is under it.
  const bool counts = is_in_use || budget.spent > 0;
  const bool is_spent = counts && budget.is_spent();
  if (logged.spent_until && !is_spent) log(budget, BudgetMark::Lifted);
  if (counts && budget.is_at_warning() && !(logged.warned_until > budget.now)) log(budget, BudgetMark::Warned);
  if (is_spent && !(logged.spent_until > budget.now)) log(budget, BudgetMark::Spent);
}

void BudgetKeeper::log(const BudgetStatus& budget, BudgetMark mark) {
  BudgetMarked event = marked(budget, mark);
  journal_.perform(Notice{mark == BudgetMark::Lifted ? Severity::Info : Severity::Warning, describe(event)});
  journal_.record(std::move(event));
}

void BudgetKeeper::warn(const App& app) {
  const auto is_real = [](const auto& entry) { return !entry.second->spec.placeholder; };
  const auto first = std::ranges::find_if(app.pods, is_real);
  if (first == app.pods.end()) return;
  for (const BudgetStatus& budget : budgets_over(journal_.state(), app, journal_.now())) {
    if (budget.is_at_warning()) post_warning(journal_, *first->second, "BudgetWarning", "Scheduling", describe(budget));
  }
}

std::optional<Time> BudgetKeeper::next_renewal() const {
  const State& state = journal_.state();
  std::optional<Time> next;
  for (const auto& [queue, user] : holding_) {
    const MeterRecord* meter = find_meter(state, queue, user);
    const Usage* usage = meter != nullptr && meter->spending ? usage_under(state, *meter) : nullptr;
    if (usage == nullptr) continue;
    for (const BudgetRecord& budget : meter->spending->budgets) {
      const bool is_awaited = usage->pending.get(without_model(budget.resource)) > 0;
      if (is_awaited && meter->spending->limits.get(budget.resource) > 0) next = earliest(next, budget.spent_until);
    }
  }
  return next;
}

}  // namespace rota
