#include "replay/views/demand.h"

#include <cstdint>
#include <map>

namespace rota {
namespace {

// By shape, the application's Pending real pods for which a Pending placeholder stands.
std::map<ShapeId, std::int64_t> pods_behind_placeholders(const App& app) {
  std::map<ShapeId, std::int64_t> pods;
  if (app.placeholders.pending() == 0 || app.real.pending() == 0) return pods;
  std::map<std::string_view, std::int64_t> unmatched;  // By task group.
  for (const auto& [id, pod] : app.pods) {
    if (pod->state == PodState::Pending && pod->spec.placeholder) ++unmatched[pod->spec.task_group];
  }
  for (const auto& [id, pod] : app.pods) {
    if (pod->state != PodState::Pending || pod->spec.placeholder) continue;
    if (unmatched[pod->spec.task_group]-- > 0) ++pods[pod->shape_id];
  }
  return pods;
}

}  // namespace

Resources demand_of(const State& state, const App& app) {
  Resources demand = app.pending;
  for (const auto& [shape, pods] : pods_behind_placeholders(app))
    demand.add(state.shapes.at(shape).spec->request, -pods);
  return demand;
}

Resources demand_of(const State& state, const Queue& queue) {
  if (state.placeholders.pending() == 0 || queue.usage.pending.empty()) return queue.usage.pending;
  Resources demand;
  for (const auto& [id, app] : queue.apps) demand += demand_of(state, *app);
  for (const auto& [path, child] : queue.children) demand += demand_of(state, *child);
  return demand;
}

}  // namespace rota
