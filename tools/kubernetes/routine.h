#pragma once

#include "engine/journal/ports.h"

namespace rota {

// Whether an input only confirms that all goes as planned, and so can share a turn and a sync with others.
bool is_routine(const Input& input);

}  // namespace rota
