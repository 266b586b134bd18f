#include "engine/projector/meter_invariants.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/projector/meters.h"

namespace rota {
namespace {

// A pod's time on a node at one size.
struct HeldSince {
  const Resources* request = nullptr;
  Time since;
};
using HeldByMeter = std::map<const MeterRecord*, std::vector<HeldSince>>;

std::string meter_in_words(std::string_view queue, std::string_view user) {
  return user.empty() ? std::string(queue) : fmt::format("user {} in {}", user, queue);
}

HeldByMeter find_holdings(const State& state) {
  HeldByMeter held;
  for (const auto& [id, pod] : state.pods) {
    const auto app = state.apps.find(pod.app_id);
    const auto shape = state.shapes.find(pod.shape_id);
    if (!is_holding(pod.state) || app == state.apps.end() || shape == state.shapes.end()) continue;
    for (std::string_view path = app->second.queue_path; !path.empty(); path = parent_path(path)) {
      for (const std::string_view user : {std::string_view(), std::string_view(app->second.spec->user)}) {
        const MeterRecord* meter = find_meter(state, path, user);
        if (meter != nullptr) held[meter].push_back({&shape->second.spec->request, pod.accrued_until});
      }
    }
  }
  return held;
}

Resources used_between(const std::vector<HeldSince>& pods, Time from, Time to) {
  Resources used;
  for (const auto& [request, since] : pods)
    used.add(*request, std::max(to - std::max(from, since), Duration()).count());
  return used;
}

bool is_sound(const State& state, const AccountRecord& account, std::vector<HeldSince> pods) {
  for (const HoldingChange& change : account.late_changes) {
    if (change.time <= account.until || change.time > state.time) return false;
    if (change.ends) pods.push_back({&change.request, change.held_since});
  }
  bool has_debts = false;
  account.sum.for_each([&has_debts](std::string_view, Amount amount) { has_debts = has_debts || amount <= 0; });
  return !has_debts && account.charged_at <= account.until && account.until <= state.time &&
         account.uncharged == used_between(pods, account.charged_at, account.until);
}

bool is_sound(const State& state, const SpendingRecord& spending, const std::vector<HeldSince>& pods) {
  std::vector<std::string_view> limited;
  spending.limits.for_each([&limited](std::string_view resource, Amount) { limited.push_back(resource); });
  const auto covers_its_pods = [&](const BudgetRecord& budget) {
    return budget.since <= spending.until && budget.since >= period_start(spending.terms.period, spending.until) &&
           spending.spent.get(budget.resource) >= used_between(pods, budget.since, spending.until).get(budget.resource);
  };
  return spending.until <= state.time &&
         std::ranges::equal(limited, spending.budgets, {}, {}, &BudgetRecord::resource) &&
         std::ranges::all_of(spending.budgets, covers_its_pods);
}

void expect_meter(const State& state, const Queue& queue, const std::string& user, Duration half_life,
                  const Resources& limits, std::vector<std::string>& faults) {
  static const MeterRecord kNoMeter;
  const MeterRecord* found = find_meter(state, queue.path(), user);
  const MeterRecord& meter = found != nullptr ? *found : kNoMeter;
  const bool has_budgets =
      meter.spending ? meter.spending->limits == limits && meter.spending->terms == queue.policy().budgets->terms
                     : limits.empty();
  if (!has_budgets || (meter.account ? meter.account->half_life : Duration()) != half_life ||
      found != find_meter(queue, user)) {
    faults.push_back(meter_in_words(queue.path(), user) + " has another account or budget than its properties give it");
  }
}

void expect_meters(const State& state, const Queue& queue, std::vector<std::string>& faults) {
  const Queue* parent = state.find_queue(parent_path(queue.path()));
  const BudgetPolicy& budgets = *queue.policy().budgets;
  expect_meter(state, queue, "", parent != nullptr ? parent->policy().fair_share->half_life : Duration(),
               budgets.limits, faults);
  const Duration of_users = orders_users(*queue.config) ? queue.policy().fair_share->half_life : Duration();
  for (const auto& [user, usage] : queue.users) {
    const auto named = std::ranges::find(budgets.users, user, &UserBudget::user);
    if (!user.empty())
      expect_meter(state, queue, user, of_users, named != budgets.users.end() ? named->limits : budgets.per_user,
                   faults);
  }
}

}  // namespace

void check_meters(const State& state, std::vector<std::string>& faults) {
  for (const auto& [path, queue] : state.queues) expect_meters(state, queue, faults);
  if (!state.meters) return;
  HeldByMeter held = find_holdings(state);
  for_each_meter(state, [&](const MeterRecord& meter) {
    const std::vector<HeldSince>& pods = held[&meter];
    if (meter.account && !is_sound(state, *meter.account, pods)) {
      faults.push_back(fmt::format("the account of {} does not fit its pods", meter_in_words(meter.queue, meter.user)));
    }
    if (meter.spending && !is_sound(state, *meter.spending, pods)) {
      faults.push_back(fmt::format("the budget of {} does not fit its pods", meter_in_words(meter.queue, meter.user)));
    }
  });
}

}  // namespace rota
