#include "engine/queues/past_shares.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "engine/model/devices.h"
#include "engine/projector/meters.h"

namespace rota {
namespace {

// What a past share comes to if the whole base is held for ever.
PastShare full_share(Duration half_life) {
  constexpr Amount kOne = Amount{1} << kTickDecayBits;
  return {kOne * tick_of(half_life).count(), kOne - kTickDecay};
}

// What a share is measured against. Without a queue it is the cluster's total.
struct ShareBase {
  const Resources* guaranteed = nullptr;
  const Queue* capped_by = nullptr;  // The nearest maximum from here up applies.

  std::optional<Amount> listed(std::string_view resource) const {
    if (guaranteed != nullptr && !guaranteed->empty()) {
      if (const std::optional<Amount> amount = guaranteed->find(resource)) return amount;
    }
    for (const Queue* each = capped_by; each != nullptr; each = each->parent) {
      if (each->quota().max.empty()) continue;
      if (const std::optional<Amount> max = each->quota().max.find(resource)) return max;
    }
    return std::nullopt;
  }
};

ShareBase base_of(const Queue& queue) { return {&queue.quota().guaranteed, &queue}; }

struct Dominant {
  PastShare share;
  std::string_view resource;
};

// `used` is the account's sum, and a tick of what is `held`.
Dominant find_dominant(const State& state, const FairShare& rules, const ShareBase& base, const Resources& used,
                       const Resources& held) {
  Dominant dominant;
  used.for_each([&](std::string_view resource, Amount amount) {
    const bool is_named = !rules.resources.empty();
    if (is_named ? std::ranges::count(rules.resources, resource) == 0 : resource == kPods) return;
    const std::optional<Amount> listed = base.listed(resource);
    if (!listed && !is_named && is_model_name(resource)) return;
    const Amount whole = listed ? *listed : state.capacity.get(resource);
    // Nobody competes for what the cluster no longer has, as when its last GPU node is scaled away.
    if (whole <= 0 && !listed && held.get(resource) == 0) return;
    const PastShare share = whole > 0 ? PastShare(amount, whole) : full_share(rules.half_life);
    if (share > dominant.share) dominant = {share, resource};
  });
  return dominant;
}

Resources with_a_tick_of(const Resources& held, const FairShare& rules, Resources sum) {
  sum.add(held, tick_of(rules.half_life).count());
  return sum;
}

Resources sum_at(AccountRecord account, const Resources& held, Time now) {
  advance(account, held, now);
  return std::move(account.sum);
}

void add_share(const State& state, AccountStatus& status) {
  const Queue* queue = state.find_queue(status.queue);
  const Queue* parent = state.find_queue(parent_path(status.queue));
  const Queue* ordering = status.user.empty() ? parent : queue;
  const FairShare rules{
      .half_life = status.half_life,
      .resources = ordering != nullptr ? ordering->policy().fair_share->resources : std::vector<std::string>()};
  ShareBase base;
  if (status.user.empty()) base = queue != nullptr ? base_of(*queue) : ShareBase{.capped_by = parent};
  const Resources used = with_a_tick_of(status.allocated, rules, status.sum);
  const Dominant dominant = find_dominant(state, rules, base, used, status.allocated);
  status.share = dominant.share.quotient() / full_share(rules.half_life).quotient();
  status.resource = dominant.resource;
}

}  // namespace

std::strong_ordering PastShare::compare_across(const PastShare& other) const {
  // Far more than the rounding of a quotient.
  constexpr double kMargin = 1e-12;
  if (std::abs(quotient_ - other.quotient_) > kMargin * quotient_) {
    return quotient_ < other.quotient_ ? std::strong_ordering::less : std::strong_ordering::greater;
  }
  using Wide = boost::multiprecision::int256_t;
  return Wide(Wide(used_) * Wide(other.base_)).compare(Wide(Wide(other.used_) * Wide(base_))) <=> 0;
}

double present_share(const State& state, const Queue& queue) {
  double share = 0;
  queue.usage.allocated.for_each([&](std::string_view resource, Amount held) {
    const std::optional<Amount> listed = base_of(queue).listed(resource);
    if (!listed && is_model_name(resource)) return;
    const Amount base = listed ? *listed : state.capacity.get(resource);
    share = std::max(share, base == 0 ? 1.0 : static_cast<double>(held) / static_cast<double>(base));
  });
  return share;
}

PastShare past_share(const State& state, const Queue& queue, std::string_view user, const Resources& sum) {
  const FairShare& rules = *(user.empty() ? *queue.parent : queue).policy().fair_share;
  const Resources& held = held_under(queue, user);
  return find_dominant(state, rules, user.empty() ? base_of(queue) : ShareBase(), with_a_tick_of(held, rules, sum),
                       held)
      .share;
}

PastShare past_share_at(const State& state, const Queue& queue, std::string_view user, Time now) {
  const MeterRecord* meter = find_meter(queue, user);
  if (meter == nullptr || !meter->account) return {};
  return past_share(state, queue, user, sum_at(*meter->account, held_under(queue, user), now));
}

std::vector<AccountStatus> accounts_at(const State& state, Time now) {
  std::vector<AccountStatus> accounts;
  for_each_meter(state, [&](const MeterRecord& meter) {
    if (!meter.account) return;
    const Resources& held = held_under(state, meter);
    AccountStatus status{meter.queue, meter.user, meter.account->half_life, sum_at(*meter.account, held, now), held};
    const Queue* queue = state.find_queue(meter.queue);
    if (status.sum.empty() && (queue == nullptr || (!meter.user.empty() && !queue->users.contains(meter.user)))) return;
    add_share(state, status);
    accounts.push_back(std::move(status));
  });
  return accounts;
}

}  // namespace rota
