#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/queues/group.h"

// Which live pods are of one set.

namespace rota {

// The id of the pod's group; or of its application, if it is a placeholder or has taken, or may take, the place of one;
// or else its own. Unlike gang_id_of(), it stays the same while the pod runs.
GangId gang_scope_of(const Pod& pod);

// The live pods of that scope that ask for a topology, in log order. For an extra, later ones that only wait may lack.
std::vector<const Pod*> askers_beside(const Pod& pod);

// Of a pod that asks for a topology. It is equal for those of one scope that are of one set.
std::string_view set_name_of(const Pod& pod);

// The node that it stands on, or has preempted for. Null if there is none.
const Node* foothold_of(const Pod& pod);

// The order in which members take nodes.
bool is_ranked_before(const Pod* first, const Pod* second);

// "1 member", "8 members".
std::string count_members(std::int64_t members);

// The largest part of the cluster's capacity that the request takes of any resource.
double dominant_share(const Resources& request, const Resources& capacity);

// The first of the members that have the commonest shape; of equals, the largest.
const Pod& commonest_of(std::span<const Pod* const> members, const Resources& capacity);

}  // namespace rota
