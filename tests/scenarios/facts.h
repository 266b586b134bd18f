#pragma once

#include <map>
#include <string>

#include "tests/harness/world.h"

namespace rota {

using Facts = std::map<std::string, std::string>;

// What a scenario may show or expect of a pod, app, queue or node, of the counts, or of the history's last row.
// An absent value is "none". Throws InputError for another kind.
Facts facts_of(World& world, const std::string& kind, const std::string& name);

}  // namespace rota
