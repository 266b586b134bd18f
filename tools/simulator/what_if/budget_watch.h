#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "replay/log/event_listener.h"

namespace rota::what_if {

// What became of one budget in a run.
struct BudgetOutcome {
  double budget_hours = 0;  // The latest.
  std::int64_t warnings = 0;
  std::int64_t times_spent = 0;
  std::optional<Time> first_spent;
  Duration spent_for{};
};

// By queue, user and resource.
using BudgetOutcomes = std::map<std::tuple<std::string, std::string, std::string>, BudgetOutcome>;

// Follows the budgets of a run from `from` until `end`. It lists every queue's, and a user's once it has been marked.
class BudgetWatch : public EventListener {
 public:
  // `state` is the one before the run's first frame.
  BudgetWatch(const State& state, Time from, Time end);

  void before_event(const State& state, Seq seq, const Event& event) override;
  // `state` is the run's last.
  BudgetOutcomes finish(const State& state);

 private:
  void note(const BudgetMarked& marked, Time time);

  Time end_;
  BudgetOutcomes outcomes_;
  std::map<BudgetOutcomes::key_type, Time> counted_until_;  // A spent one counts in advance, to the end of its period.
};

}  // namespace rota::what_if
