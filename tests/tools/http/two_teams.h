#pragma once

#include <cstdint>
#include <string>

namespace rota {

// Twenty minutes in which two teams share, and fight over, one cluster. Every name of the other team holds "zeta", and
// every name of ours "own". The group own-admins administers root.left, and at first root.once. The application "joint"
// is the other team's, with one pod of the user own-ana.
std::string two_teams(std::uint64_t seed);

}  // namespace rota
