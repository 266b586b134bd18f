// The listing of past shares and budgets.

#include <fmt/core.h>

#include <map>

#include "replay/listings/listing.h"
#include "replay/usage/usage_rows.h"
#include "replay/views/shares.h"

namespace rota::audit {
namespace {

constexpr std::size_t kAccountCells = 4;
constexpr std::size_t kBudgetCells = 11;

// A queue, or a user in one.
struct Spender {
  const AccountStatus* account = nullptr;
  std::vector<const BudgetStatus*> budgets;
};

std::vector<Cell> cells_of_account(const AccountStatus* account) {
  if (account == nullptr) return std::vector<Cell>(kAccountCells);
  return {Figure{account->share, fmt::format("{:.1f}%", 100 * account->share)}, account->resource, account->half_life,
          account->sum};
}

std::vector<Cell> cells_of_budget(const BudgetStatus* budget) {
  if (budget == nullptr) return std::vector<Cell>(kBudgetCells);
  constexpr std::array kTones{Tone::Good, Tone::Warning, Tone::Bad};
  const auto hours = [budget](Amount amount) { return resource_hours(budget->resource, amount); };
  const BudgetLevel level = level_of(*budget);
  return {budget->resource,
          hours(budget->limit),
          hours(budget->spent),
          hours(budget->left()),
          Cell(level).in(kTones.at(index_of(level))),
          yet_to_run_out(*budget),
          budget->period_end,
          budget->terms.period,
          budget->since,
          hours(budget->warning_level()),
          budget->terms.action};
}

bool has_wanted_level(const Selection& wanted, const BudgetStatus* budget) {
  return budget == nullptr ? wanted.states.empty() : wanted.takes_state(lower_case(name_of(level_of(*budget))));
}

bool has_name(std::string_view path, std::string_view user, std::string_view name) {
  return user == name || ('.' + std::string(path) + '.').find('.' + lower_case(name) + '.') != std::string::npos;
}

// A name that nothing has is a mistake, but one that only has no account or budget is none.
void require_known(const Viewpoint& at, const std::string& name) {
  for (const auto& [path, queue] : at.state.queues) {
    if (at.scope().sees(queue) && has_name(path, "", name)) return;
  }
  fail_to_list("queue, or user with a share or a budget,", name,
               [&at](NearMatches& matches) { offer_queue_names(at, matches); });
}

void add_spenders(Table& table, const Viewpoint& at) {
  const Selection& wanted = at.selection;
  const Shares shares(at.state, at.until, at.scope(), {wanted.queue, wanted.user});
  std::map<std::pair<std::string_view, std::string_view>, Spender> spenders;
  for (const AccountStatus& each : shares.accounts) spenders[{each.queue, each.user}].account = &each;
  for (const BudgetStatus& each : shares.budgets) spenders[{each.queue, each.user}].budgets.push_back(&each);
  if (!wanted.name.empty()) {
    std::erase_if(spenders,
                  [&](const auto& each) { return !has_name(each.first.first, each.first.second, wanted.name); });
    if (spenders.empty()) require_known(at, wanted.name);
  }
  for (auto& [names, spender] : spenders) {
    if (spender.budgets.empty()) spender.budgets.push_back(nullptr);
    for (const BudgetStatus* budget : spender.budgets) {
      if (!has_wanted_level(wanted, budget)) continue;
      std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{names.first, names.second});
      std::ranges::move(cells_of_account(spender.account), std::back_inserter(row));
      std::ranges::move(cells_of_budget(budget), std::back_inserter(row));
    }
  }
}

}  // namespace

Listing share_listing() {
  Table table{.columns = {"queue", "user", "pastShare", "shareOf", "halfLifeSeconds", "account", "resource",
                          "budgetHours", "spentHours", "leftHours", "status", "runsOut", "periodEnd", "period", "since",
                          "warnAtHours", "action"},
              .headings = {{"account", "ACCOUNT (MS)"},
                           {"spentHours", "SPENT"},
                           {"leftHours", "LEFT"},
                           {"warnAtHours", "WARN AT"}},
              .spare = {"periodEnd", "budgetHours"}};
  // A cluster may have only fair share, or only budgets.
  table.only_if_used.insert(table.columns.begin() + 1, table.columns.end());
  return {.plural = "shares or budgets",
          .columns = std::move(table),
          .wide_in_get = {"shareOf", "halfLifeSeconds", "account", "period", "since", "warnAtHours", "action"},
          .states = {"open", "warned", "spent"},
          .has_namespaces = false,
          .add_rows = add_spenders};
}

}  // namespace rota::audit
