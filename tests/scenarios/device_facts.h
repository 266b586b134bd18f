#pragma once

#include <optional>
#include <string>

#include "tests/scenarios/facts.h"

namespace rota {

// Of the ResourceClaim "NAME" or "NAMESPACE/NAME", as the cluster has it.
Facts claim_facts(World& world, const std::string& name);

// What can be expected of the devices of a pod, queue or node, or of the counts. Unset for any other key. Any name of a
// resource is one, so they cannot be listed.
std::optional<std::string> device_fact(World& world, const std::string& kind, const std::string& name,
                                       const std::string& key);

}  // namespace rota
