#include "replay/views/shares.h"

#include <algorithm>

#include "engine/model/hours.h"
#include "engine/projector/meters.h"
#include "replay/views/units.h"

namespace rota {
namespace {

JsonWriter& begin_spender(JsonWriter& json, const auto& status) {
  return json.begin_object().field("queue", status.queue).field_if_set("user", status.user);
}

void write_past_share(JsonWriter& json, const AccountStatus& account) {
  begin_spender(json, account).field("pastShare", account.share).field_if_set("resource", account.resource);
  json.key("halfLifeSeconds").raw(exact_seconds(account.half_life));
  json.field("account", account.sum).begin_object("accountHours");
  account.sum.for_each(
      [&json](std::string_view resource, Amount sum) { json.field(resource, in_hours(resource, sum)); });
  json.end_object().field("allocated", account.allocated).end_object();
}

void write_budget(JsonWriter& json, const BudgetStatus& budget) {
  const auto hours = [&budget](Amount amount) { return in_hours(budget.resource, amount); };
  begin_spender(json, budget)
      .field("resource", budget.resource)
      .field("status", name_of(level_of(budget)))
      .field("action", name_of(budget.terms.action))
      .field("period", name_of(budget.terms.period))
      .field("budgetHours", hours(budget.limit))
      .field("warnAtHours", hours(budget.warning_level()))
      .field("spentHours", hours(budget.spent))
      .field("leftHours", hours(budget.left()))
      .field("spent", budget.spent)
      .field("allocated", budget.allocated)
      .field("since", format_time(budget.since))
      .field("periodEnd", format_time(budget.period_end));
  if (const std::optional<Time> end = yet_to_run_out(budget)) json.field("runsOut", format_time(*end));
  json.end_object();
}

}  // namespace

BudgetLevel level_of(const BudgetStatus& budget) {
  if (budget.is_spent()) return BudgetLevel::Spent;
  return budget.is_at_warning() ? BudgetLevel::Warned : BudgetLevel::Open;
}

std::optional<Time> yet_to_run_out(const BudgetStatus& budget) {
  return budget.is_spent() ? std::nullopt : budget.runs_out();
}

bool sees_spender(const Scope& scope, std::string_view queue, std::string_view user, const Queue* present) {
  if (scope.covers(queue)) return true;
  const bool sees_queue = present != nullptr ? scope.sees(*present) : scope.sees_queue(queue);
  return sees_queue && (user.empty() || user == scope.member());
}

bool sees_spender(const Scope& scope, const State& state, const BudgetMarked& marked) {
  return sees_spender(scope, marked.queue, marked.user, state.find_queue(marked.queue));
}

bool SpenderFilter::takes(std::string_view path, std::string_view of_user) const {
  return (!queue || is_in_subtree(path, *queue) || is_in_subtree(*queue, path)) &&
         (!user || (!of_user.empty() && *user == of_user));
}

Shares::Shares(const State& state, Time until, const Scope& scope, const SpenderFilter& filter)
    : now(std::max(until, state.time)), accounts(accounts_at(state, now)), budgets(budgets_at(state, now)) {
  const auto is_left_out = [&](const auto& each) {
    return !filter.takes(each.queue, each.user) ||
           !sees_spender(scope, each.queue, each.user, state.find_queue(each.queue));
  };
  std::erase_if(accounts, is_left_out);
  std::erase_if(budgets, is_left_out);
}

std::string shares_json(const State& state, Time until, const Scope& scope, const SpenderFilter& filter) {
  const Shares shares(state, until, scope, filter);
  return json_object([&](JsonWriter& json) {
    json.field("seq", state.seq).field("time", format_time(shares.now)).key("accounts").begin_array();
    for (const AccountStatus& account : shares.accounts) write_past_share(json, account);
    json.end_array().key("budgets").begin_array();
    for (const BudgetStatus& budget : shares.budgets) write_budget(json, budget);
    json.end_array();
  });
}

void write_budget_wait(JsonWriter& json, const State& state, const App& app, const Obstacle& obstacle) {
  const std::string_view user = obstacle.scope == LimitScope::User ? std::string_view(app.spec->user) : "";
  const MeterRecord* const meter = find_meter(state, obstacle.queue, user);
  if (meter == nullptr) return;
  for (const BudgetStatus& budget : budgets_of(state, *meter, state.time)) {
    if (budget.resource != obstacle.resource) continue;
    json.field("budgetHours", in_hours(budget.resource, budget.limit));
    json.field("until", unix_nanoseconds(budget.period_end));
  }
}

}  // namespace rota
