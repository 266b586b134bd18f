#pragma once

#include <optional>

#include "tests/simulation/oracle/picture.h"

// The order in which work is served.

namespace rota::oracle {

// In one leaf.
bool comes_before(const Work& one, const Work& other);
// By priority, or in one leaf by having been put first.
bool outranks(const Work& one, const Work& other);
// Whether priority or share puts one leaf before another. Unset if the shares are of more than cores.
std::optional<bool> has_better_claim(const Picture& picture, int leaf, int other);

}  // namespace rota::oracle
