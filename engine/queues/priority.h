#pragma once

#include <cstdint>
#include <limits>

#include "engine/projector/state.h"

namespace rota {

inline constexpr std::int32_t kNoPriority = std::numeric_limits<std::int32_t>::min();

// What a priority inside the queue counts as outside it: offset, or replaced by the offset at a fence.
std::int32_t priority_outside(const Queue& queue, std::int32_t inside);
// What a priority in `leaf` has become on its way up to `ancestor`.
std::int32_t priority_below(const Queue& leaf, std::int32_t priority, const Queue& ancestor);

// The highest priority among what is pending, or kNoPriority. These walk the pods' shapes, so they are for views.
std::int32_t pending_priority(const State& state, const App& app);
std::int32_t pending_priority(const State& state, const Queue& queue);

// Whether it is that queue, or under it.
bool is_within(const Queue& queue, const Queue& ancestor);
const Queue& shared_ancestor(const Queue& first, const Queue& second);

// Positive if `first` outranks `second`, once each has gone up its own side to the ancestor that they share. Both are
// live pods of ours in a queue.
int compare_priority(const Pod& first, const Pod& second);

// The same for Pending pods, but a broken group comes first, and inside one leaf the later `top` before priority.
int compare_precedence(const Pod& first, const Pod& second);

// Whether `newcomer` may use the room that `reserver` has reserved. A pod may always use its own.
bool reservation_yields_to(const Pod& reserver, const Pod& newcomer);

}  // namespace rota
