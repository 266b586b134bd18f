#include "tests/simulation/oracle/order.h"

#include <algorithm>
#include <tuple>

namespace rota::oracle {
namespace {

struct Standing {
  int priority = kNone;  // The highest that waits.
  Amounts held{};
  int base = 0;  // The cores that make a whole share.
};

int base_of(const Picture& picture, int queue) {
  if (picture.queues[queue].guaranteed[0] != kNone) return picture.queues[queue].guaranteed[0];
  for (; queue != kNone; queue = kParents[queue]) {
    if (picture.queues[queue].max[0] != kNone) return picture.queues[queue].max[0];
  }
  int cores = 0;
  for (const Machine& node : picture.setup.nodes) cores += node.size[0];
  return cores;
}

// That of the leaf's ancestor which has a sibling above the other leaf.
Standing standing_of(const Picture& picture, int queue, int other) {
  while (!is_under(other, kParents[queue])) queue = kParents[queue];
  Standing standing{.base = base_of(picture, queue)};
  for (const auto& [id, pod] : picture.pods) {
    if (!is_under(pod.app->queue, queue)) continue;
    if (pod.node != kNone) add_to(standing.held, pod.set->size);
    if (pod.waits() && !picture.is_stopped(*pod.app))
      standing.priority = std::max(standing.priority, pod.workload().priority);
  }
  return standing;
}

}  // namespace

bool comes_before(const Work& one, const Work& other) {
  const auto place = [](const Work& work) {
    return std::tuple(-work.workload().priority, work.app().id, work.first().id);
  };
  if (one.mends() != other.mends()) return one.mends();
  if (one.app().top != other.app().top) return one.app().top > other.app().top;
  return place(one) < place(other);
}

bool outranks(const Work& one, const Work& other) {
  if (one.mends() != other.mends()) return one.mends();
  if (one.queue() == other.queue() && one.app().top != other.app().top) return one.app().top > other.app().top;
  return one.workload().priority > other.workload().priority;
}

std::optional<bool> has_better_claim(const Picture& picture, int leaf, int other) {
  if (leaf == other) return false;
  const Standing own = standing_of(picture, leaf, other);
  const Standing theirs = standing_of(picture, other, leaf);
  if (own.priority != theirs.priority) return own.priority > theirs.priority;
  if (picture.queues[kRoot].half_life > 0 || own.held[1] > 0 || theirs.held[1] > 0) return std::nullopt;
  return own.held[0] * theirs.base < theirs.held[0] * own.base;
}

}  // namespace rota::oracle
