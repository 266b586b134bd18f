#pragma once

#include <span>

#include "engine/planner/domain_options.h"

namespace rota {

// Gives one set and slice after another the domain in which it does the least harm, and of equals the first by path.
// `others` are in no set, and come last. The plan is empty, and stays so if it fails.
bool take_least_harmful_domains(const Decisions& decisions, std::span<DomainOptions> sets,
                                std::span<const Pod* const> others, Room& room, Plan& plan);

}  // namespace rota
