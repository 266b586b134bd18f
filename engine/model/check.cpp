#include "engine/model/check.h"

#include <string>

namespace rota {

void fail_invariant(std::string_view what) { throw InvariantViolation(std::string(what)); }

}  // namespace rota
