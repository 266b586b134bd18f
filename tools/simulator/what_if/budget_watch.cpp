#include "tools/simulator/what_if/budget_watch.h"

#include <algorithm>
#include <utility>

#include "engine/model/hours.h"
#include "engine/queues/budgets.h"

namespace rota::what_if {

BudgetWatch::BudgetWatch(const State& state, Time from, Time end) : end_(end) {
  for (const BudgetStatus& budget : budgets_at(state, std::max(from, state.time))) {
    if (budget.is_spent()) note(marked(budget, BudgetMark::Spent), from);
  }
}

void BudgetWatch::before_event(const State& state, Seq /*seq*/, const Event& event) {
  const auto* const marked = std::get_if<BudgetMarked>(&event);
  if (marked != nullptr && state.time <= end_) note(*marked, state.time);
}

void BudgetWatch::note(const BudgetMarked& marked, Time time) {
  const BudgetOutcomes::key_type key(marked.queue, marked.user, marked.resource);
  BudgetOutcome& outcome = outcomes_[key];
  outcome.budget_hours = marked.budget_hours;
  if (marked.mark == BudgetMark::Warned) {
    ++outcome.warnings;
    return;
  }
  Time& counted_until = counted_until_[key];
  if (counted_until > time) outcome.spent_for -= counted_until - time;
  counted_until = time;
  if (marked.mark == BudgetMark::Lifted) return;
  ++outcome.times_spent;
  outcome.first_spent = outcome.first_spent.value_or(time);
  counted_until = std::min(marked.period_end, end_);
  outcome.spent_for += counted_until - time;
}

BudgetOutcomes BudgetWatch::finish(const State& state) {
  for (const BudgetStatus& budget : budgets_at(state, state.time)) {
    if (!budget.user.empty()) continue;
    outcomes_.try_emplace({budget.queue, budget.user, budget.resource},
                          BudgetOutcome{.budget_hours = in_hours(budget.resource, budget.limit)});
  }
  return std::move(outcomes_);
}

}  // namespace rota::what_if
