#include "replay/views/waits.h"

#include <algorithm>
#include <ranges>

#include "replay/views/waiting_since.h"

namespace rota {

const Waiting* find_waiting(const App& app, ShapeId shape) {
  const auto found = std::ranges::lower_bound(app.waiting, shape, {}, &Waiting::shape);
  return found != app.waiting.end() && found->shape == shape ? &*found : nullptr;
}

std::vector<ShapeWait> waits_of(const App& app) {
  if (app.pending_by_shape.empty()) return {};
  std::map<ShapeId, ShapeWait> by_shape;
  const auto count = [&by_shape](const Pod& pod) {
    ShapeWait& wait = by_shape[pod.shape_id];
    ++wait.pods;
    if (pod.spec.placeholder) ++wait.placeholders;
    wait.oldest = std::min(wait.oldest, waiting_since(pod));
    wait.newest = std::max(wait.newest, waiting_since(pod));
  };
  std::map<std::string_view, std::int64_t> members;  // Real ones, by task group.
  std::vector<const Pod*> placeholders;
  for (const Pod* pod : app.pods | std::views::values) {
    if (pod->state != PodState::Pending) continue;
    if (!pod->spec.placeholder) {
      count(*pod);
      if (app.placeholders.pending() > 0) ++members[pod->spec.task_group];
    } else if (!pod->doom) {
      placeholders.push_back(pod);
    }
  }
  for (const Pod* placeholder : placeholders) {
    if (members[placeholder->spec.task_group]-- <= 0) count(*placeholder);
  }

  std::vector<ShapeWait> waits;
  waits.reserve(by_shape.size());
  for (auto& [shape, wait] : by_shape) {
    wait.shape = shape;
    wait.waiting = find_waiting(app, shape);
    waits.push_back(wait);
  }
  std::ranges::stable_sort(waits, {}, &ShapeWait::oldest);
  return waits;
}

bool WaitCounts::ReasonOrder::operator()(std::string_view left, std::string_view right) const {
  return std::ranges::find(kNames<WaitReason>, left) < std::ranges::find(kNames<WaitReason>, right);
}

void WaitCounts::add(const std::vector<ShapeWait>& waits) {
  for (const ShapeWait& wait : waits) {
    by_reason[wait.reason()] += wait.pods;
    pods += wait.pods;
    placeholders += wait.placeholders;
  }
}

}  // namespace rota
