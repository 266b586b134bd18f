#include "tests/scenarios/share_facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/hours.h"
#include "engine/queues/budgets.h"
#include "engine/queues/past_shares.h"

namespace rota {

Facts share_facts(const World& world, const std::string& name) {
  const State& state = world.state();
  const Time now = std::max(state.time, kVirtualStart + world.elapsed());
  const auto is_meant = [&name](const auto& each) {
    return name == (each.user.empty() ? each.queue : each.queue + '/' + each.user);
  };
  Facts facts{{"account", "none"}, {"budgets", "none"}};
  for (const AccountStatus& account : accounts_at(state, now)) {
    if (is_meant(account)) facts["account"] = fmt::format("{}", account.sum.vcore());
  }
  int budgets = 0;
  for (const BudgetStatus& budget : budgets_at(state, now)) {
    if (!is_meant(budget)) continue;
    facts["budgets"] = std::to_string(++budgets);
    facts["spent:" + budget.resource] = fmt::format("{:.2f}", in_hours(budget.resource, budget.spent));
    facts["runs-out:" + budget.resource] = budget.runs_out() ? format_time(budget.runs_out().value_or(now)) : "none";
  }
  return facts;
}

}  // namespace rota
