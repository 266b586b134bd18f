#include "replay/chronicle/gang_surplus.h"

namespace rota::chronicle {

void GangSurplus::count(const Pod& pod, int sign) {
  if (pod.app == nullptr || (pod.spec.task_group.empty() && !pod.spec.placeholder)) return;
  const Resources pending = pod.state == PodState::Pending ? count_pending(pod, sign) : Resources();
  const int holding = pod.spec.placeholder && is_holding(pod.state) ? sign : 0;
  if (pending.empty() && holding == 0) return;
  for (const Queue* queue = pod.app->queue; queue != nullptr; queue = queue->parent) {
    Surplus& surplus = queues_[queue->path()];
    surplus.pending += pending;
    surplus.holding_placeholders += holding;
  }
}

Resources GangSurplus::count_pending(const Pod& pod, int sign) {
  const auto entry = groups_.try_emplace({pod.app_id, pod.spec.task_group}).first;
  auto& [placeholders, covered, uncovered] = entry->second;
  Resources growth;
  if (pod.spec.placeholder) {
    placeholders = sign > 0 ? placeholders + 1 : placeholders - 1;
  } else if (sign < 0) {
    if (covered.erase(pod.id) > 0) growth -= pod.request();
    uncovered.erase(pod.id);
  } else if (!covered.empty() && pod.id < covered.rbegin()->first) {
    growth += covered[pod.id] = pod.request();
  } else {
    uncovered[pod.id] = pod.request();
  }

  if (covered.size() > placeholders) {
    growth -= uncovered.insert(covered.extract(std::prev(covered.end()))).position->second;
  } else if (covered.size() < placeholders && !uncovered.empty()) {
    growth += covered.insert(uncovered.extract(uncovered.begin())).position->second;
  }
  if (placeholders == 0 && uncovered.empty()) groups_.erase(entry);
  return growth;
}

Surplus GangSurplus::of(const Queue& queue) const {
  const auto found = queues_.find(queue.path());
  return found != queues_.end() ? found->second : Surplus();
}

}  // namespace rota::chronicle
