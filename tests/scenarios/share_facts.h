#pragma once

#include "tests/scenarios/facts.h"

namespace rota {

// The account and the budgets of "QUEUE" or "QUEUE/USER", as they are now.
Facts share_facts(const World& world, const std::string& name);

}  // namespace rota
