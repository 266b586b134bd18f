#pragma once

#include "engine/queues/scope.h"

namespace rota {

// Who looks at a view. It shows totals for all, and names only within `scope`.
struct Viewer {
  const Scope& scope = Scope::everything();
  const Scope* commands = nullptr;  // Within which they may give commands; null if they may give none.
};

}  // namespace rota
