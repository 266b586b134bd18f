#include "engine/queues/priority.h"

#include <algorithm>

#include "engine/queues/directives.h"
#include "engine/queues/group.h"

namespace rota {
namespace {

int depth_of(const Queue* queue) {
  int depth = 0;
  for (; queue->parent != nullptr; queue = queue->parent) ++depth;
  return depth;
}

}  // namespace

std::int32_t priority_below(const Queue& leaf, std::int32_t priority, const Queue& ancestor) {
  for (const Queue* queue = &leaf; queue != &ancestor; queue = queue->parent) {
    priority = priority_outside(*queue, priority);
  }
  return priority;
}

std::int32_t priority_outside(const Queue& queue, std::int32_t inside) {
  const QueuePolicy& policy = queue.policy();
  if (policy.priority_fence) return policy.priority_offset;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(std::int64_t{inside} + policy.priority_offset, kNoPriority,
                                                            std::numeric_limits<std::int32_t>::max()));
}

std::int32_t pending_priority(const State& state, const App& app) {
  std::int32_t highest = kNoPriority;
  for (const auto& [shape, pods] : app.pending_by_shape) {
    highest = std::max(highest, state.shapes.at(shape).spec->priority);
  }
  return highest;
}

std::int32_t pending_priority(const State& state, const Queue& queue) {
  if (queue.usage.pending.empty()) return kNoPriority;
  std::int32_t highest = kNoPriority;
  for (const auto& [id, app] : queue.apps) highest = std::max(highest, pending_priority(state, *app));
  for (const auto& [path, child] : queue.children) highest = std::max(highest, pending_priority(state, *child));
  return priority_outside(queue, highest);
}

bool is_within(const Queue& queue, const Queue& ancestor) {
  const Queue* each = &queue;
  while (each != nullptr && each != &ancestor) each = each->parent;
  return each != nullptr;
}

const Queue& shared_ancestor(const Queue& first, const Queue& second) {
  const Queue* left = &first;
  const Queue* right = &second;
  int deeper_by = depth_of(left) - depth_of(right);
  for (; deeper_by > 0; --deeper_by) left = left->parent;
  for (; deeper_by < 0; ++deeper_by) right = right->parent;
  while (left != right) {
    left = left->parent;
    right = right->parent;
  }
  return *left;
}

int compare_priority(const Pod& first, const Pod& second) {
  const Queue& ancestor = shared_ancestor(*first.app->queue, *second.app->queue);
  const std::int32_t left = priority_below(*first.app->queue, first.priority(), ancestor);
  const std::int32_t right = priority_below(*second.app->queue, second.priority(), ancestor);
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

int compare_precedence(const Pod& first, const Pod& second) {
  if ((first.pick == Pick::ToMend) != (second.pick == Pick::ToMend)) return first.pick == Pick::ToMend ? 1 : -1;
  const Seq left = top_of(*first.app);
  const Seq right = top_of(*second.app);
  if (left == right || first.app->queue != second.app->queue) return compare_priority(first, second);
  return left > right ? 1 : -1;
}

bool reservation_yields_to(const Pod& reserver, const Pod& newcomer) {
  if (&reserver == &newcomer || !reserver.sets_room_aside()) return true;
  if (reserver.reservation == ReservationKind::DaemonSet) {
    // Of two that wait for one node, the first goes first. Otherwise each would keep the other out.
    return newcomer.reserved_node == reserver.reserved_node && newcomer.reservation == ReservationKind::DaemonSet &&
           newcomer.id < reserver.id;
  }
  if (!newcomer.spec.required_node.empty()) return true;
  if (are_of_one_gang(reserver, newcomer)) return true;
  if (reserver.reservation == ReservationKind::Preemption) {
    return newcomer.reserved_node == reserver.reserved_node && newcomer.reservation == ReservationKind::Preemption &&
           newcomer.id < reserver.id;
  }
  if (newcomer.reserved_node == reserver.reserved_node && newcomer.reservation == ReservationKind::Preemption)
    return true;
  return compare_priority(newcomer, reserver) > 0;
}

}  // namespace rota
