#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/queues/budgets.h"
#include "engine/queues/past_shares.h"
#include "engine/queues/scope.h"

// Past shares and budgets, as a reader may see them.

namespace rota {

// How far a budget has got in its period.
enum class BudgetLevel : std::uint8_t { Open, Warned, Spent };
template <>
inline constexpr auto kNames<BudgetLevel> = names("Open", "Warned", "Spent");

BudgetLevel level_of(const BudgetStatus& budget);
// When the present rate spends it. Unset if it is spent already, or lasts for its period.
std::optional<Time> yet_to_run_out(const BudgetStatus& budget);

// Whether the scope may know what a queue, or that user in it, has used. Like every total, a queue's is for all who may
// know its path. A user's is for them and for the queue's admins. `present` is the queue, if that is at hand.
bool sees_spender(const Scope& scope, std::string_view queue, std::string_view user, const Queue* present = nullptr);
bool sees_spender(const Scope& scope, const State& state, const BudgetMarked& marked);

// What is unset passes everything.
struct SpenderFilter {
  std::optional<std::string> queue;  // With those below it, and those above it, which bear on it too.
  std::optional<std::string> user;

  bool takes(std::string_view path, std::string_view of_user) const;
};

// By queue, each before its users.
struct Shares {
  Shares(const State& state, Time until, const Scope& scope, const SpenderFilter& filter = {});

  Time now;
  std::vector<AccountStatus> accounts;
  std::vector<BudgetStatus> budgets;
};

std::string shares_json(const State& state, Time until, const Scope& scope, const SpenderFilter& filter);

// The fields of a `waiting` whose reason is Budget.
void write_budget_wait(JsonWriter& json, const State& state, const App& app, const Obstacle& obstacle);

}  // namespace rota
