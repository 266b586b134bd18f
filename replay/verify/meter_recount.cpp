#include "replay/verify/meter_recount.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/projector/apply.h"
#include "engine/projector/meters.h"
#include "engine/queues/budgets.h"

namespace rota {
namespace {

constexpr double kKeptByATick = static_cast<double>(kTickDecay) / (1ULL << kTickDecayBits);
// Each tick rounds down by less than 1, and that decays too.
constexpr double kMostRounding = 1 / (1 - kKeptByATick) + 1;
constexpr double kPrecision = 1e-9;

std::int64_t tick_number(const AccountRecord& account, Time time) {
  return last_tick(account.half_life, time).time_since_epoch() / tick_of(account.half_life);
}

double kept_between(const AccountRecord& account, Time from, Time to) {
  return std::pow(kKeptByATick, tick_number(account, to) - tick_number(account, from));
}

// What is left at `now` of 1 that was held from `from` to `to`.
double weight_of(const AccountRecord& account, Time from, Time to, Time now) {
  from = std::max(from, account.half_life_since);
  if (to <= from) return 0;
  const auto length = [](Duration span) { return static_cast<double>(span.count()); };
  const Duration tick = tick_of(account.half_life);
  const Time first_tick = last_tick(account.half_life, from) + tick;
  if (to < first_tick) return length(to - from) * kept_between(account, to, now);
  const double whole_ticks = kKeptByATick * (1 - kept_between(account, first_tick, to)) / (1 - kKeptByATick);
  const double at_end = length(first_tick - from) * kept_between(account, from, to) + length(tick) * whole_ticks +
                        length(to - last_tick(account.half_life, to));
  return at_end * kept_between(account, to, now);
}

Time window_start(const SpendingRecord& spending, const BudgetRecord& budget, Time now) {
  return std::max(budget.since, period_start(spending.terms.period, now));
}

// What the pods that hold nodes have added to one meter.
struct OpenStints {
  ByName<Amount> spent;
  ByName<double> decayed;
};

std::map<const MeterRecord*, OpenStints> count_open_stints(const State& state) {
  std::map<const MeterRecord*, OpenStints> open;
  if (!state.meters) return open;
  for (const Pod* pod : state.pods_in_log_order()) {
    if (pod->app == nullptr || !is_holding(pod->state)) continue;
    for_each_meter_over(*pod->app, [&](const Queue& /*queue*/, const MeterRecord& meter) {
      if (meter.account) {
        const double weight = weight_of(*meter.account, pod->accrued_until, state.time, state.time);
        pod->request().for_each([&](std::string_view resource, Amount amount) {
          open[&meter].decayed[std::string(resource)] += static_cast<double>(amount) * weight;
        });
      }
      if (!meter.spending) return;
      for (const BudgetRecord& budget : meter.spending->budgets) {
        const Time from = std::max(pod->accrued_until, window_start(*meter.spending, budget, state.time));
        open[&meter].spent[budget.resource] += pod->request().get(budget.resource) * (state.time - from).count();
      }
    });
  }
  return open;
}

// With what its pods have yet to be charged.
Resources whole_account(const State& state, const MeterRecord& meter) {
  AccountRecord account = meter.account.value_or(AccountRecord());
  advance(account, held_under(state, meter), state.time);
  return account.sum + account.uncharged;
}

// Unset unless the event takes the pod off its node, or resizes it.
std::optional<std::pair<const Pod*, Time>> stint_ended_by(const State& state, const Event& event, Time now) {
  const auto* move = std::get_if<PodMoved>(&event);
  const auto* update = std::get_if<PodUpdated>(&event);
  const Pod* pod = move != nullptr     ? state.find_pod(move->pod)
                   : update != nullptr ? state.find_pod(update->pod)
                                       : nullptr;
  if (pod == nullptr || pod->app == nullptr || !is_holding(pod->state)) return std::nullopt;
  if (move != nullptr ? is_holding(move->to) : update->shape == pod->shape_id) return std::nullopt;
  return std::pair(pod, move != nullptr ? billed_until(*pod, *move, now) : now);
}

}  // namespace

MeterRecount::MeterRecount(const State& base) {
  auto open = count_open_stints(base);
  std::set<Owner> owners;
  for_each_meter(base, [&](const MeterRecord& meter) {
    if (meter.account) owners.emplace(meter.queue, meter.user);
    for (const BudgetStatus& budget : budgets_of(base, meter, base.time)) {
      spent_[{{meter.queue, meter.user}, budget.resource}] = {budget.since,
                                                              budget.spent - open[&meter].spent[budget.resource]};
    }
  });
  trust_accounts(base, owners);
}

void MeterRecount::before(const State& state, const Frame& frame) {
  if (!state.meters) return;
  // A pod's later stints in one frame take no time.
  std::set<PodId> seen;
  for (const Event& event : frame.events) {
    const auto ended = stint_ended_by(state, event, frame.time);
    if (!ended || !seen.insert(ended->first->id).second) continue;
    for_each_meter_over(*ended->first->app, [&](const Queue& /*queue*/, const MeterRecord& meter) {
      add_stint(meter, *ended->first, ended->second, frame.time);
    });
  }
}

void MeterRecount::add_stint(const MeterRecord& meter, const Pod& pod, Time end, Time now) {
  const Owner owner(meter.queue, meter.user);
  if (meter.spending) {
    for (const BudgetRecord& budget : meter.spending->budgets) {
      const Time since = window_start(*meter.spending, budget, now);
      Spent& spent = spent_[{owner, budget.resource}];
      if (spent.since != since) spent = {since};
      spent.sum +=
          pod.request().get(budget.resource) * std::max(end - std::max(pod.accrued_until, since), Duration()).count();
    }
  }
  if (!meter.account) return;
  const AccountRecord& account = *meter.account;
  if (end < account.half_life_since) to_trust_.insert(owner);
  pod.request().for_each([&](std::string_view resource, Amount amount) {
    Decayed& decayed = decayed_[{owner, std::string(resource)}];
    if (decayed.since != account.half_life_since) decayed = {account.half_life_since, now};
    const double kept = kept_between(account, std::exchange(decayed.as_of, now), now);
    decayed.sum = decayed.sum * kept + static_cast<double>(amount) * weight_of(account, pod.accrued_until, end, now);
    decayed.slack = decayed.slack * kept + (end < account.charged_at ? kMostRounding : 0);
  });
}

void MeterRecount::after(const State& state, const Frame& frame) {
  const auto is_reload = [](const Event& event) { return std::holds_alternative<ConfigAccepted>(event); };
  if (state.meters && std::ranges::any_of(frame.events, is_reload)) {
    for_each_meter(state, [&](const MeterRecord& meter) {
      if (meter.account && meter.account->half_life_since == state.time) to_trust_.emplace(meter.queue, meter.user);
    });
  }
  if (!to_trust_.empty()) trust_accounts(state, std::exchange(to_trust_, {}));
}

void MeterRecount::trust_accounts(const State& state, const std::set<Owner>& owners) {
  auto open = count_open_stints(state);
  for (const Owner& owner : owners) {
    for (auto old = decayed_.lower_bound({owner, ""}); old != decayed_.end() && old->first.first == owner;)
      old = decayed_.erase(old);
    const MeterRecord* meter = find_meter(state, owner.first, owner.second);
    if (meter == nullptr || !meter->account) continue;
    const Time since = meter->account->half_life_since;
    whole_account(state, *meter).for_each([&](std::string_view resource, Amount amount) {
      const std::string name(resource);
      const auto whole = static_cast<double>(amount);
      decayed_[{owner, name}] = {since, state.time, whole - open[meter].decayed[name],
                                 whole * kPrecision + kMostRounding};
    });
  }
}

std::vector<std::string> MeterRecount::differences(const State& state) const {
  std::vector<std::string> faults;
  auto open = count_open_stints(state);
  for_each_meter(state, [&](const MeterRecord& meter) {
    const Owner owner(meter.queue, meter.user);
    const std::string name = name_of_spender(meter.queue, meter.user);
    for (const BudgetStatus& budget : budgets_of(state, meter, state.time)) {
      const auto closed = spent_.find({owner, budget.resource});
      const bool counts = closed != spent_.end() && closed->second.since == budget.since;
      const Amount counted = open[&meter].spent[budget.resource] + (counts ? closed->second.sum : 0);
      if (counted == budget.spent) continue;
      faults.push_back(fmt::format("the state says that {} has spent {} {} milliseconds, but the events give {}", name,
                                   budget.spent, budget.resource, counted));
    }
    if (!meter.account) return;
    ByName<double>& counted = open[&meter].decayed;
    ByName<double> slack;
    for (auto closed = decayed_.lower_bound({owner, ""}); closed != decayed_.end() && closed->first.first == owner;
         ++closed) {
      if (closed->second.since != meter.account->half_life_since) continue;
      const double kept = kept_between(*meter.account, closed->second.as_of, state.time);
      counted[closed->first.second] += closed->second.sum * kept;
      slack[closed->first.second] = closed->second.slack * kept;
    }
    const Resources account = whole_account(state, meter);
    account.for_each([&counted](std::string_view resource, Amount) { counted.try_emplace(std::string(resource)); });
    for (const auto& [resource, sum] : counted) {
      const Amount kept = account.get(resource);
      if (std::abs(static_cast<double>(kept) - sum) <= kMostRounding + slack[resource] + std::abs(sum) * kPrecision)
        continue;
      faults.push_back(fmt::format("the account of {} has {} {} milliseconds, but the events give {:.0f}", name, kept,
                                   resource, sum));
    }
  });
  return faults;
}

}  // namespace rota
