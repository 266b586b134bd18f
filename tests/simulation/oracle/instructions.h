#pragma once

#include <cstdint>
#include <vector>

#include "tests/simulation/oracle/setup.h"

namespace rota::oracle {

// An operator's commands for the setup, which has all else. They have dice of their own, and only the seeds of every
// other five thousand get any.
std::vector<Instruction> random_instructions(std::uint64_t seed, const Setup& setup);

}  // namespace rota::oracle
