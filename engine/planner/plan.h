#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>
#include <vector>

#include "engine/planner/decisions.h"

namespace rota {

// A member's node, and the steps that are due there before its bind.
struct Assignment {
  const Pod* pod = nullptr;
  const Node* node = nullptr;
  std::vector<VolumeChoice> volumes;
  Shared<DeviceGrant> devices;
};

// How a group gets its nodes. It is valid until the next event.
struct Plan {
  // One for each member, in the order in which they are to be allocated.
  boost::container::small_vector<Assignment, 1> assignments;
  // To each queue from the group's leaf up, and to its user and group there.
  Resources charge;
};

// Why a group cannot go, as the changes that could let it. A change among its own pods always may.
struct Setback {
  std::optional<Shortfall> limit;  // A release under this limit, or a change of it.
  bool lacks_nodes = false;        // Room that opens.
  bool needs_only_one = false;     // Room for a single member matters too.
};

// Allocates the members, which must still be Pending and fit. `detail` is logged with each.
void allocate(const Decisions& decisions, const Plan& plan, Cause cause, const std::string& detail = "");
// Has each member reserve its node.
void reserve(const Decisions& decisions, const Plan& plan, ReservationKind kind);

}  // namespace rota
