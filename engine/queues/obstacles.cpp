#include "engine/queues/obstacles.h"

#include <fmt/format.h>

#include "engine/queues/group.h"
#include "engine/queues/limits.h"

namespace rota {
namespace {

bool has_own_sentence(const Obstacle& obstacle) {
  return obstacle.reason == WaitReason::Paused || obstacle.reason == WaitReason::Budget;
}

std::string owner_of(const App& app, const Obstacle& obstacle) {
  switch (obstacle.scope) {
    case LimitScope::User:
      return fmt::format("user {} in {}", app.spec->user, obstacle.queue);
    case LimitScope::Group:
      return fmt::format("group {} in {}", app.group, obstacle.queue);
    case LimitScope::Queue:
      break;
  }
  return obstacle.queue;
}

}  // namespace

std::optional<LimitFigures> figures_of(const App& app, const Obstacle& obstacle, const Resources& request) {
  std::optional<LimitFigures> figures;
  if (obstacle.reason == WaitReason::Reserved || has_own_sentence(obstacle)) return figures;
  visit_ceilings(app, [&](const Ceiling& ceiling) {
    if (ceiling.scope != obstacle.scope || ceiling.queue->path() != obstacle.queue) return false;
    if (obstacle.resource.empty()) {
      figures = LimitFigures{ceiling.usage->slots, ceiling.max_applications, 1};
    } else if (const std::optional<Amount> limit = ceiling.max->find(obstacle.resource)) {
      figures = LimitFigures{ceiling.usage->allocated.get(obstacle.resource), *limit,
                             amount_at_stake(request, obstacle.resource)};
    }
    return true;
  });
  return figures;
}

std::string name_of_holder(const State& state, const Holder& holder) {
  const Pod& pod = state.pods.at(holder.pod);
  return pod.spec.placeholder || pod.pick != Pick::None ? "the gang of " + pod.app->spec->id
                                                        : "pod " + qualified_name(pod.spec);
}

std::string explain_obstacle(const State& state, const App& app, const Obstacle& obstacle, const Resources& request) {
  if (obstacle.queue.empty() || has_own_sentence(obstacle)) return obstacle.detail;
  if (obstacle.reason == WaitReason::Reserved) {
    const Queue* leaf = state.find_queue(obstacle.queue);
    if (leaf == nullptr || !leaf->holder) return "the room was held for work of " + obstacle.queue;
    return fmt::format("the room is held for {} in {} until {}", name_of_holder(state, *leaf->holder), obstacle.queue,
                       format_time(leaf->holder->due));
  }
  const std::string owner = owner_of(app, obstacle);
  const std::optional<LimitFigures> figures = figures_of(app, obstacle, request);
  if (!figures) return fmt::format("{} was at a limit that has since been lifted", owner);
  if (obstacle.resource.empty()) {
    return fmt::format("{} has {} of its {} applications running (maxapplications)", owner, figures->used,
                       figures->limit);
  }
  const auto amount = [&obstacle](Amount value) { return format_amount(obstacle.resource, value); };
  return fmt::format("{} has {} of its {} {} in use; the {} needs {}", owner, amount(figures->used),
                     amount(figures->limit), obstacle.resource,
                     app.gang.phase == GangPhase::Gathering || request.pods() > 1 ? "gang" : "pod",
                     amount(figures->needed));
}

}  // namespace rota
