#pragma once

#include "tests/simulation/oracle/setup.h"

// Both have dice of their own, and take a setup that has all else.

namespace rota::oracle {

constexpr bool has_drivers_for_gpus(std::uint64_t seed) { return seed / kFirstSeedWithDevices % 2 == 1; }

// In every other ten thousand seeds, most nodes' GPUs are DRA devices, and most pods ask for theirs by a claim.
void add_devices(std::uint64_t seed, Setup& setup);

// In every other twenty thousand, it may give the root a half-life, and one queue without gangs a budget for a while.
void add_budgets(std::uint64_t seed, Setup& setup);

}  // namespace rota::oracle
