#pragma once

#include <string>

#include "tests/scenarios/facts.h"

namespace rota {

// Each reads the state as a reader does whose log starts from it, after retention has dropped every event.

// Of one application, or with an empty name how many have an estimate.
Facts estimate_facts(World& world, const std::string& app);
Facts dry_run_facts(World& world, const std::string& manifests, const std::string& member);

}  // namespace rota
