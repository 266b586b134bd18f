#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

// Shares: what a queue holds now, and what a queue or user has held, each as a part of its base.

namespace rota {

// The largest part of its base that the queue holds of any resource. It has a parent.
double present_share(const State& state, const Queue& queue);

// A fraction, which compares exactly.
class PastShare {
 public:
  PastShare() = default;
  // `used` is amounts times milliseconds, and `base` is above 0.
  PastShare(Amount used, Amount base)
      : used_(used), base_(base), quotient_(static_cast<double>(used) / static_cast<double>(base)) {}

  double quotient() const { return quotient_; }

  std::strong_ordering operator<=>(const PastShare& other) const {
    return base_ == other.base_ ? used_ <=> other.used_ : compare_across(other);
  }
  bool operator==(const PastShare& other) const { return std::is_eq(*this <=> other); }

 private:
  std::strong_ordering compare_across(const PastShare& other) const;

  Amount used_ = 0;
  Amount base_ = 1;
  double quotient_ = 0;
};

// Of a queue whose parent has a half-life, or with a `user` of that user in a leaf that orders them. `sum` is their
// account's.
PastShare past_share(const State& state, const Queue& queue, std::string_view user, const Resources& sum);
// The same from the account as it is at `now`; 0 if there is none.
PastShare past_share_at(const State& state, const Queue& queue, std::string_view user, Time now);

// An account as it is at some time.
struct AccountStatus {
  std::string queue;
  std::string user;  // Empty for the queue's own.
  Duration half_life{};
  Resources sum;  // Amounts times milliseconds.
  Resources allocated;
  // The past share, scaled so that 1 is what it comes to if the whole base is held for ever. For a dynamic queue that
  // has gone, the base is that of a queue without a quota.
  double share = 0;
  std::string resource;  // That gives the share; empty if that is 0.
};

// By queue, each before its users. Those at 0 are left out, unless the queue exists or the user has an application in
// it. `now` must not be before the state's time.
std::vector<AccountStatus> accounts_at(const State& state, Time now);

}  // namespace rota
