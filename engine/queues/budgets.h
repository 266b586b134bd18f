#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/projector/state.h"

// What budgets have left. engine/model/hours.h turns their amounts into hours, and budget_holds.h says whom they stop.

namespace rota {

struct MeterRecord;

// The budget of a queue, or of one user in it, for one resource, as it is at some time.
struct BudgetStatus {
  std::string queue;  // A dynamic one may have gone.
  std::string user;   // Empty for the queue as a whole.
  std::string resource;
  BudgetTerms terms;
  Amount limit = 0;  // These two are amounts times milliseconds.
  Amount spent = 0;
  Amount allocated = 0;  // What is spent in each millisecond at present.
  Time now;
  Time since;  // `spent` is the usage from then until `now`.
  Time period_end;

  Amount warning_level() const;
  bool is_at_warning() const { return spent >= warning_level(); }
  bool is_spent() const { return spent >= limit; }
  Amount left() const { return is_spent() ? 0 : limit - spent; }
  // When the present rate brings it to that level, which is `now` if it is there. Unset if the period ends first.
  std::optional<Time> reaches(Amount level) const;
  std::optional<Time> runs_out() const { return reaches(limit); }
};

// In each of these, `now` must not be before the state's time.

// By queue, each before its users, then by resource. A user without a budget of their own is listed once they have had
// an application in the period.
std::vector<BudgetStatus> budgets_at(const State& state, Time now);
// All that an application in a queue is under, from its leaf up.
std::vector<BudgetStatus> budgets_over(const State& state, const App& app, Time now);
std::vector<BudgetStatus> budgets_of(const State& state, const MeterRecord& meter, Time now);

// "root.ml", or "user ana in root.ml".
std::string name_of_spender(const std::string& queue, const std::string& user);
// "root.ml has spent 80 of its 100 nvidia.com/gpu hours for the month that ends at 2026-02-01T00:00:00.000Z".
std::string describe(const BudgetStatus& budget);
// A sentence for people.
std::string describe(const BudgetMarked& event);
BudgetMarked marked(const BudgetStatus& budget, BudgetMark mark);

}  // namespace rota
