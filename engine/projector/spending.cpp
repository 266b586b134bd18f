#include "engine/projector/spending.h"

#include <algorithm>
#include <utility>

namespace rota {

Time period_start(BudgetPeriod period, Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  switch (period) {
    case BudgetPeriod::Month:
      return day - (std::chrono::year_month_day(day).day() - std::chrono::day(1));
    case BudgetPeriod::Week:
      return day - (std::chrono::weekday(day) - std::chrono::Monday);
    case BudgetPeriod::Day:
      break;
  }
  return day;
}

Time period_end(BudgetPeriod period, Time time) {
  const int longest = period == BudgetPeriod::Month ? 31 : period == BudgetPeriod::Week ? 7 : 1;
  return period_start(period, period_start(period, time) + std::chrono::days(longest));
}

Amount spent_at(const SpendingRecord& spending, std::string_view resource, const Resources& held, Time now) {
  const Time start = period_start(spending.terms.period, now);
  const Amount earlier = start > spending.until ? 0 : spending.spent.get(resource);
  return earlier + held.get(resource) * (now - std::max(start, spending.until)).count();
}

void advance(SpendingRecord& spending, const Resources& held, Time now) {
  if (now <= spending.until) return;
  Resources spent;
  for (BudgetRecord& budget : spending.budgets) {
    budget.since = std::max(budget.since, period_start(spending.terms.period, now));
    if (const Amount sum = spent_at(spending, budget.resource, held, now); sum != 0) spent.set(budget.resource, sum);
  }
  spending.spent = std::move(spent);
  spending.until = now;
}

void take_back(SpendingRecord& spending, const Resources& request, Time ended) {
  for (const BudgetRecord& budget : spending.budgets) {
    const Duration unused = spending.until - std::max(ended, budget.since);
    spending.spent -= Resources{{budget.resource, request.get(budget.resource) * unused.count()}};
  }
}

void set_budgets(SpendingRecord& spending, const BudgetTerms& terms, const Resources& limits, const Resources& held,
                 Time now) {
  advance(spending, held, now);
  SpendingRecord next{.terms = terms, .limits = limits, .until = now};
  const auto in_new_period = [&](std::optional<Time> mark) {
    return mark > now ? std::optional(period_end(terms.period, now)) : mark;
  };
  limits.for_each([&](std::string_view resource, Amount /*limit*/) {
    BudgetRecord& budget = next.budgets.emplace_back(BudgetRecord{.resource = std::string(resource), .since = now});
    const auto old = std::ranges::find(spending.budgets, resource, &BudgetRecord::resource);
    if (old == spending.budgets.end()) return;
    budget.spent_until = in_new_period(old->spent_until);
    if (old->since < period_start(terms.period, now)) return;
    budget.since = old->since;
    budget.warned_until = in_new_period(old->warned_until);
    next.spent += Resources{{resource, spending.spent.get(resource)}};
  });
  spending = std::move(next);
}

}  // namespace rota
