#pragma once

#include <array>
#include <string>

#include "tests/simulation/seeded/dice.h"

namespace rota {

// Starts the name of each Deployment whose pods may have a limit, and so be replaced for ever.
inline constexpr std::string_view kChurning = "churning-";

// Nothing in a random workload is submitted later than this.
inline constexpr Duration kWorkloadSpan = std::chrono::seconds(120);

struct Admin {
  std::string_view user;
  std::string_view queue;
};
// An adminacl names the first, and the second's group "ops".
inline constexpr std::array kAdmins{Admin{"ben", "root.a"}, Admin{"cho", "root.b"}};

// A random cluster, in shorthand: queue trees that replace each other, nodes that come and go, and applications of
// every kind, some of which never end. The pod of an application "drivenN" that makes the others is "drivenN-z".
//
// With `races`, it also has what no scheduler can see coming, and so may overfill a node: pods that arrive on one,
// resizes, and nodes that shrink or return. With `groups`, it has pod groups, and nodes in blocks and racks.
std::string random_workload(Dice& dice, bool races, bool groups);

constexpr bool has_groups(std::uint64_t seed) { return seed % 500 >= 300; }

}  // namespace rota
