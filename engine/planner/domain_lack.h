#pragma once

#include <optional>
#include <string>

#include "engine/planner/planner.h"
#include "engine/topology/sets.h"

namespace rota {

// How a group's request keeps it from room that is free.
struct DomainLack {
  std::string message;  // "no example.com/block has room for 8 members: the best, b1, has 7; the cluster has 12".
  std::string causes;   // The same without what changes as pods come and go.
};

// For a group that does not fit. Unset if it would not without its request either. It costs some passes over the nodes.
std::optional<DomainLack> find_domain_lack(const Decisions& decisions, const Group& group, const GangSets& gang);

}  // namespace rota
