#pragma once

#include "tests/simulation/oracle/setup.h"

namespace rota::oracle {

// In the last 1,500 of every 2,500 seeds, it makes pod groups of some workloads, puts the nodes in racks, and lets some
// sets require a level. It has dice of its own.
void add_groups_and_racks(std::uint64_t seed, Setup& setup);

}  // namespace rota::oracle
