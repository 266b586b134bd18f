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

struct Features {
  // What no scheduler can see coming, and so may overfill a node: pods that arrive on one, resizes, nodes that shrink
  // or return, and devices that another takes.
  bool races = false;
  bool groups = false;   // Pod groups, and nodes in blocks and racks.
  bool devices = false;  // With quotas on their models.
  bool budgets = false;  // And half-lives. In the end every budget only warns, so that the workload comes to rest.
};

// A random cluster, in shorthand: queue trees that replace each other, nodes that come and go, and applications of
// every kind, some of which never end. The pod of an application "drivenN" that makes the others is "drivenN-z".
std::string random_workload(Dice& dice, const Features& features);

constexpr bool has_groups(std::uint64_t seed) { return seed % 500 >= 300; }
constexpr bool has_devices(std::uint64_t seed) { return seed % 2000 >= 1000; }
constexpr bool has_budgets(std::uint64_t seed) { return seed >= 3000 && seed % 3 == 0; }

}  // namespace rota
