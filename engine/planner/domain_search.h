#pragma once

#include <span>

#include "engine/planner/domain_options.h"

namespace rota {

// Backtracks over a domain for each set and slice, and has the gang search look for nodes within those. `members` are
// all of the gang's, in the order of the greedy pass. The plan is empty, and stays so if it fails.
bool search_domains(const Decisions& decisions, std::span<DomainOptions> sets, std::span<const Pod* const> members,
                    Room& room, Plan& plan);

}  // namespace rota
