#pragma once

#include "tools/simulator/script.h"

namespace rota::simulated {

// For a manifest that names an object which the script lacks. It adds a note where a real cluster would take the
// manifest, and otherwise throws InputError.
void check_references(Script& script);

}  // namespace rota::simulated
