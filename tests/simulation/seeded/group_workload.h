#pragma once

#include <string>
#include <string_view>

#include "tests/simulation/seeded/dice.h"

namespace rota {

// The name of each pod that must be in a group starts with this, a number and a dash.
inline constexpr std::string_view kTeam = "team";

// In shorthand: pod groups of every source, and gangs and single pods that ask for a topology. Now and then a member
// arrives on one of the first `nodes_to_arrive_on` nodes.
std::string random_teams(Dice& dice, int nodes_to_arrive_on, bool devices);

}  // namespace rota
