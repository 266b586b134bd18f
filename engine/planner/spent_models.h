#pragma once

#include <optional>

#include "engine/planner/decisions.h"
#include "engine/queues/budget_holds.h"

namespace rota {

// The spent budget for a model without which some member has too few GPUs on every node that suits it, however many
// are free. It walks the nodes, but only under such a budget.
std::optional<BudgetHold> find_hold_on_all_nodes(const Decisions& decisions, const Group& group);

}  // namespace rota
