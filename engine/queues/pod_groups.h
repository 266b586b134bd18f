#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/journal/journal.h"

// What a pod group's state means for its pending members.

namespace rota {

// How many members it lacks on nodes.
inline std::int64_t shortfall_of(const PodGroup& group) {
  if (group.is_given_up) return 0;
  return std::max<std::int64_t>(group.terms->minimum - group.standing - group.succeeded, 0);
}

inline bool is_broken(const PodGroup& group) { return group.standing > 0 && shortfall_of(group) > 0; }

// Whether its pending members are ordinary pods.
inline bool admits_extras(const PodGroup& group) { return group.terms->is_usable() && shortfall_of(group) == 0; }

// Whether it is Allocated, and stands or falls with members that await volumes or claims: as one of them, or as an
// extra that came after them.
bool is_bind_withheld(const Pod& pod);

// Whether a Pending pod may go as things stand: alone, or with those that are picked. It walks no pods.
bool is_free_to_go(const Pod& pod);

// The order in which members are picked: higher priority, lower rank, earlier arrival. Both are live.
bool is_picked_before(const Pod& first, const Pod& second);

// `count` of the candidates, which are live members, in that order. Each task first gets as many as it lacks beside
// the members that `counts` accepts. There are fewer if the candidates do not have them.
std::vector<const Pod*> choose_members(const PodGroup& group, std::vector<const Pod*> candidates, std::int64_t count,
                                       bool (*counts)(const Pod&));

// The pending members that are to go together, in log order. Empty if there is no shortfall, or members are missing.
std::vector<const Pod*> members_to_pick(const PodGroup& group);

// "team/mpi has 4 of its 5 members". For a group whose shortfall cannot be picked.
std::string describe_missing_members(const PodGroup& group);

// The standing members beyond those that the minimum needs, the first to lose first. None if that is unknown.
// Those whose binds are withheld together are never among them.
std::vector<const Pod*> standing_extras(const PodGroup& group);

// Whether the pod may use room that is held for that group.
inline bool hold_yields_to(GroupId group, const Pod& pod) {
  return (pod.group_id == group && pod.pick == Pick::ToMend) || !pod.spec.required_node.empty();
}

// Null if there is none.
const Pod* oldest_live_member(const PodGroup& group);

void release_reservations(Journal& journal, const PodGroup& group);

}  // namespace rota
