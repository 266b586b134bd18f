#pragma once

#include <vector>

#include "engine/model/resources.h"
#include "engine/model/time.h"

// The arithmetic of fair share by past usage. No event marks a tick: an account is brought up to date when the pods
// that it counts change, and a reader does the same to a copy.

namespace rota {

inline constexpr std::int64_t kTicksPerHalfLife = 64;
// Each tick multiplies an account by this, over 2^32.
inline constexpr Amount kTickDecay = 4'248'701'965;
inline constexpr int kTickDecayBits = 32;

// A pod gets a node with this request, or gives the request back.
struct HoldingChange {
  Time time;
  Resources request;
  bool ends = false;
  Time held_since;  // For an end.
  bool operator==(const HoldingChange&) const = default;
};

// Amounts times the milliseconds held.
struct AccountRecord {
  Duration half_life{};
  Time half_life_since;
  Time until;       // What follows is as of then.
  Time charged_at;  // The last tick, or the opening.
  Resources sum;
  Resources uncharged;  // What the pods that still hold nodes have used since `charged_at`.
  // What Rota has learnt after an outage, which need not come in the order in which it happened. All are after `until`.
  std::vector<HoldingChange> late_changes;
  bool operator==(const AccountRecord&) const = default;
};

inline Duration tick_of(Duration half_life) { return half_life / kTicksPerHalfLife; }
// The last one up to `time`.
Time last_tick(Duration half_life, Time time);

// Whether its sum is that of `now`.
inline bool is_up_to_date(const AccountRecord& account, Time now) {
  return account.late_changes.empty() &&
         (account.until == now || now < last_tick(account.half_life, account.until) + tick_of(account.half_life));
}

// In both, `held` is what its pods hold at present: with every late change, but without `change`.
void advance(AccountRecord& account, const Resources& held, Time now);
// A change that `is_late` may lie before `now`.
void note_change(AccountRecord& account, const Resources& held, const HoldingChange& change, bool is_late, Time now);

}  // namespace rota
