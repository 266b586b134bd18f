#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/model/enum_names.h"
#include "engine/model/resources.h"
#include "engine/model/time.h"

// The properties of a queue that concern what it has used in the past.

namespace rota {

struct FairShare {
  Duration half_life{};  // 0 is off.
  bool orders_users = false;
  std::vector<std::string> resources;  // Those that count. Empty for all but `pods`.
  bool operator==(const FairShare&) const = default;
};

enum class BudgetPeriod : std::uint8_t { Month, Week, Day };
template <>
inline constexpr auto kNames<BudgetPeriod> = names("Month", "Week", "Day");

enum class BudgetAction : std::uint8_t { Hold, Warn };
template <>
inline constexpr auto kNames<BudgetAction> = names("Hold", "Warn");

// What all budgets of one queue have in common.
struct BudgetTerms {
  BudgetPeriod period = BudgetPeriod::Month;
  std::int32_t warn_at = 8000;  // In hundredths of a percent.
  BudgetAction action = BudgetAction::Hold;
  bool operator==(const BudgetTerms&) const = default;
};

struct UserBudget {
  std::string user;
  Resources limits;
  bool operator==(const UserBudget&) const = default;
};

// Limits are amounts times milliseconds, for each period.
struct BudgetPolicy {
  BudgetTerms terms;
  Resources limits;  // For the subtree.
  Resources per_user;
  std::vector<UserBudget> users;  // By name. Each replaces `per_user`.
  bool operator==(const BudgetPolicy&) const = default;
};

// Lifted: it was spent, and then its period ended, it was raised, or usage that was counted turned out not to be.
enum class BudgetMark : std::uint8_t { Warned, Spent, Lifted };
template <>
inline constexpr auto kNames<BudgetMark> = names("Warned", "Spent", "Lifted");

}  // namespace rota
