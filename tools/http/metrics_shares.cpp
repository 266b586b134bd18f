#include <limits>

#include "engine/model/hours.h"
#include "replay/views/shares.h"
#include "tools/http/metrics.h"

namespace rota {
namespace {

double seconds_to_run_out(const BudgetStatus& budget) {
  const std::optional<Time> end = budget.runs_out();
  return end ? std::chrono::duration<double>(*end - budget.now).count() : std::numeric_limits<double>::infinity();
}

void add_budget(MetricSet& metrics, const BudgetStatus& budget) {
  const auto add = [&](std::string_view name, std::string_view help, double value) {
    metrics.gauge(name, help)
        .add_real({{"queue", budget.queue}, {"user", budget.user}, {"resource", budget.resource}}, value);
  };
  const Amount one_second = counted_unit(budget.resource) * Duration(std::chrono::seconds(1)).count();
  const auto seconds = [&](Amount amount) { return static_cast<double>(amount) / static_cast<double>(one_second); };
  add("rota_budget_limit_seconds", "The budget of a queue, or of a user in it: seconds of a core, a GiB or one device.",
      seconds(budget.limit));
  add("rota_budget_warning_seconds", "Where its rota.budget.warn-at lies.", seconds(budget.warning_level()));
  add("rota_budget_spent_seconds", "What it has spent in this period.", seconds(budget.spent));
  add("rota_budget_left_seconds", "What it has left in this period.", seconds(budget.left()));
  add("rota_budget_runs_out_in_seconds", "How long it lasts at the present rate; +Inf if to the end of its period.",
      seconds_to_run_out(budget));
  add("rota_budget_holding", "1 while it is spent, and pods that ask for its resource must wait.",
      budget.is_spent() && budget.terms.action == BudgetAction::Hold ? 1 : 0);
}

}  // namespace

void add_share_metrics(MetricSet& metrics, const Scene& scene) {
  const Shares shares(scene.state, scene.now, scene.scope);
  for (const AccountStatus& account : shares.accounts) {
    metrics.gauge("rota_past_share", "What a queue, or a user in it, has held lately. 1 is its whole base, for ever.")
        .add_real({{"queue", account.queue}, {"user", account.user}}, account.share);
  }
  for (const BudgetStatus& budget : shares.budgets) add_budget(metrics, budget);
}

}  // namespace rota
