#include "engine/queues/budgets.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/model/hours.h"
#include "engine/objects/text.h"
#include "engine/projector/meters.h"

namespace rota {
namespace {

Amount divided_upwards(Amount dividend, Amount divisor) { return (dividend + divisor - 1) / divisor; }

std::string hours_in_words(double hours) { return fmt::format("{:.15g}", std::round(hours * 1000) / 1000); }

std::string spending_in_words(const BudgetMarked& event) {
  const char* unit = counted_unit(event.resource) > counted_unit(kVcore) ? "GiB-hours" : "hours";
  return fmt::format("{} has spent {} of its {} {} {} for the {} that ends at {}",
                     name_of_spender(event.queue, event.user), hours_in_words(event.spent_hours),
                     hours_in_words(event.budget_hours), event.resource, unit, lower_case(name_of(event.terms.period)),
                     format_time(event.period_end));
}

void add_budgets(const State& state, const MeterRecord& meter, Time now, std::vector<BudgetStatus>& budgets) {
  if (!meter.spending) return;
  const SpendingRecord& spending = *meter.spending;
  const Resources& held = held_under(state, meter);
  for (const BudgetRecord& budget : spending.budgets) {
    budgets.push_back({.queue = meter.queue,
                       .user = meter.user,
                       .resource = budget.resource,
                       .terms = spending.terms,
                       .limit = spending.limits.get(budget.resource),
                       .spent = spent_at(spending, budget.resource, held, now),
                       .allocated = held.get(budget.resource),
                       .now = now,
                       .since = std::max(budget.since, period_start(spending.terms.period, now)),
                       .period_end = period_end(spending.terms.period, now)});
  }
}

}  // namespace

Amount BudgetStatus::warning_level() const {
  constexpr Amount kWhole = 10'000;
  return limit / kWhole * terms.warn_at + divided_upwards(limit % kWhole * terms.warn_at, kWhole);
}

std::optional<Time> BudgetStatus::reaches(Amount level) const {
  if (spent >= level) return now;
  if (allocated <= 0) return std::nullopt;
  const Amount wait = divided_upwards(level - spent, allocated);
  if (wait >= (period_end - now).count()) return std::nullopt;
  return now + Duration(static_cast<Duration::rep>(wait));
}

std::vector<BudgetStatus> budgets_at(const State& state, Time now) {
  std::vector<BudgetStatus> budgets;
  for_each_meter(state, [&](const MeterRecord& meter) { add_budgets(state, meter, now, budgets); });
  return budgets;
}

std::vector<BudgetStatus> budgets_over(const State& state, const App& app, Time now) {
  std::vector<BudgetStatus> budgets;
  for_each_meter_over(app, [&](const Queue&, const MeterRecord& meter) { add_budgets(state, meter, now, budgets); });
  return budgets;
}

std::vector<BudgetStatus> budgets_of(const State& state, const MeterRecord& meter, Time now) {
  std::vector<BudgetStatus> budgets;
  add_budgets(state, meter, now, budgets);
  return budgets;
}

std::string name_of_spender(const std::string& queue, const std::string& user) {
  return user.empty() ? queue : fmt::format("user {} in {}", user, queue);
}

std::string describe(const BudgetStatus& budget) { return spending_in_words(marked(budget, BudgetMark::Warned)); }

std::string describe(const BudgetMarked& event) {
  std::string words = spending_in_words(event);
  if (event.mark == BudgetMark::Warned) return words;
  if (event.terms.action == BudgetAction::Warn) return words + "; this budget only warns";
  return words + (event.mark == BudgetMark::Spent ? "; pods that ask for it wait" : "; pods that ask for it go on");
}

BudgetMarked marked(const BudgetStatus& budget, BudgetMark mark) {
  return {.queue = budget.queue,
          .user = budget.user,
          .resource = budget.resource,
          .mark = mark,
          .spent_hours = in_hours(budget.resource, budget.spent),
          .budget_hours = in_hours(budget.resource, budget.limit),
          .terms = budget.terms,
          .period_end = budget.period_end};
}

}  // namespace rota
