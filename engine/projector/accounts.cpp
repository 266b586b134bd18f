#include "engine/projector/accounts.h"

#include <algorithm>
#include <utility>

#include "engine/model/check.h"

namespace rota {
namespace {

// The product itself could pass 128 bits.
Amount decayed(Amount sum) {
  constexpr Amount kLowBits = (Amount{1} << kTickDecayBits) - 1;
  return (sum >> kTickDecayBits) * kTickDecay + ((sum & kLowBits) * kTickDecay >> kTickDecayBits);
}

// A sum stops changing within some thousand ticks, so the longest outage costs no more than those.
Amount after_ticks(Amount sum, Amount charge, std::int64_t ticks) {
  for (; ticks > 0; --ticks) {
    const Amount next = decayed(sum + charge);
    if (next == sum) break;
    sum = next;
  }
  return sum;
}

// While its pods hold `held`.
void run_until(AccountRecord& account, const Resources& held, Time time) {
  if (time <= account.until) return;
  const Duration tick = tick_of(account.half_life);
  const Time first = last_tick(account.half_life, account.until) + tick;
  if (first <= time) {
    const std::int64_t further = (time - first) / tick;
    Resources due = std::exchange(account.sum, {}) + std::exchange(account.uncharged, {});
    due.add(held, (first - account.until).count());
    due.for_each([&](std::string_view resource, Amount amount) {
      const Amount sum = after_ticks(decayed(amount), held.get(resource) * tick.count(), further);
      if (sum != 0) account.sum.set(resource, sum);
    });
    account.until = account.charged_at = first + tick * further;
  }
  account.uncharged.add(held, (time - account.until).count());
  account.until = time;
}

// Takes back what ticks have charged for a pod that had already ended. Their rounding may leave a few units.
void refund(AccountRecord& account, const HoldingChange& end) {
  AccountRecord alone{.half_life = account.half_life, .until = std::max(end.time, account.half_life_since)};
  run_until(alone, end.request, account.charged_at);
  account.sum -= alone.sum;
}

void charge_leaver(AccountRecord& account, const HoldingChange& end) {
  const Time from = std::max(end.held_since, account.charged_at);
  account.uncharged.add(end.request, -(account.until - from).count());
  if (end.time >= from) {
    account.sum.add(end.request, (end.time - from).count());
  } else {
    refund(account, end);
  }
}

void take_in_late_changes(AccountRecord& account, Resources held) {
  std::vector<HoldingChange> changes = std::exchange(account.late_changes, {});
  std::ranges::stable_sort(changes, {}, &HoldingChange::time);
  for (const HoldingChange& change : changes) held.add(change.request, change.ends ? 1 : -1);
  for (const HoldingChange& change : changes) {
    run_until(account, held, change.time);
    if (change.ends) charge_leaver(account, change);
    held.add(change.request, change.ends ? -1 : 1);
  }
}

}  // namespace

Time last_tick(Duration half_life, Time time) {
  const Duration tick = tick_of(half_life);
  ROTA_CHECK(tick > Duration::zero(), "a half-life is too short to have ticks");
  const Duration past = time.time_since_epoch() % tick;
  return time - (past < Duration::zero() ? past + tick : past);
}

void advance(AccountRecord& account, const Resources& held, Time now) {
  if (!account.late_changes.empty()) take_in_late_changes(account, held);
  run_until(account, held, now);
}

void note_change(AccountRecord& account, const Resources& held, const HoldingChange& change, bool is_late, Time now) {
  if (is_late && change.time > account.until) {
    account.late_changes.push_back(change);
  } else if (is_late && change.ends) {
    // The account stays where it is, for the ends that are yet to be learnt.
    charge_leaver(account, change);
  } else {
    advance(account, held, now);
    if (change.ends) charge_leaver(account, change);
  }
}

}  // namespace rota
