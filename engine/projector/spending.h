#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/share_policy.h"

// The arithmetic of budgets. As with accounts, a record moves on only when the pods that it counts change.

namespace rota {

// The budget for one resource.
struct BudgetRecord {
  std::string resource;
  Time since;                        // When it was set, or its period began if that is later.
  std::optional<Time> warned_until;  // The end of the period for which that was last logged.
  std::optional<Time> spent_until;   // Likewise, until it is Lifted.
};

// The budgets of a queue, or of one user in it. Amounts times milliseconds.
struct SpendingRecord {
  BudgetTerms terms;
  Resources limits;
  std::vector<BudgetRecord> budgets;  // One for each limit, in their order.
  Time until;
  Resources spent;  // Up to `until`, by running pods too.
};

// In UTC. A week starts on Monday.
Time period_start(BudgetPeriod period, Time time);
Time period_end(BudgetPeriod period, Time time);

// In all these, `held` is what its pods have held since `until`.
Amount spent_at(const SpendingRecord& spending, std::string_view resource, const Resources& held, Time now);
void advance(SpendingRecord& spending, const Resources& held, Time now);
// Takes back what was counted for a pod after it had ended.
void take_back(SpendingRecord& spending, const Resources& request, Time ended);
// Budgets that stay keep what they have spent, unless a shorter period has begun since they started to count.
void set_budgets(SpendingRecord& spending, const BudgetTerms& terms, const Resources& limits, const Resources& held,
                 Time now);

}  // namespace rota
