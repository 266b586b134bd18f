#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/planner/planner.h"

namespace rota {

// Indexes of a cast's roles.
using RoleList = std::vector<std::size_t>;

// The members of a gang that are of one class and bound to one domain, and so can stand in for each other.
struct Role {
  std::vector<const Pod*> members;
  std::shared_ptr<FitClass> fit;
  RoleList partners;  // Those that meet its required affinity, which may include itself.
  RoleList counted;   // Those that its required spread counts.
  // It has such roles or is one, so the order in which members are placed may decide whether they can be.
  bool is_entangled = false;
  // No other role's members can open a node for it.
  bool is_self_reliant = true;
  // If it were alone, no choice of nodes for some members would leave less for the rest than another choice.
  bool needs_no_search = true;

  const Pod& example() const { return *members.front(); }
};

// Roles that required affinity draws into one domain of a topology.
struct Tie {
  std::string key;
  RoleList roles;
  bool is_binding = false;  // They cannot be in more than one.
};

// Roles of which no two members may be in one domain.
struct Rivalry {
  std::string key;
  RoleList roles;
  bool operator==(const Rivalry&) const = default;
};

// A gang's members by role, and what their rules make them to each other.
struct Cast {
  // The roles are in the order of their first members.
  Cast(Placer& placer, const Room& room, std::span<const Pod* const> members);

  // `order`, but with each role that needs a partner after one.
  RoleList with_partners_first(const RoleList& order) const;

  std::vector<Role> roles;
  std::vector<Tie> ties;
  std::vector<Rivalry> rivalries;
  std::size_t size = 0;
  bool spreads = false;         // Some role's spread counts members.
  bool only_needs_room = true;  // A member keeps another off a node by its request alone.
};

}  // namespace rota
