#pragma once

#include <optional>

#include "engine/planner/decisions.h"
#include "engine/queues/budget_holds.h"

namespace rota {

// The spent budget for a model of GPU that keeps the group waiting. `charge` is its charge_without_quotas(). If that is
// unset, it takes a model without which some member has too few GPUs on every node that suits it, however many are
// free. That walks the nodes, but only under such a budget.
std::optional<BudgetHold> find_hold_on_models(const Decisions& decisions, const Group& group,
                                              const std::optional<Resources>& charge);

}  // namespace rota
