#include "replay/views/binding_limits.h"

#include <utility>

#include "replay/views/queues.h"

namespace rota {
namespace {

bool is_limit_of_queue(const Obstacle& obstacle) {
  return obstacle.scope == LimitScope::Queue && !obstacle.queue.empty() &&
         (obstacle.reason == WaitReason::QueueLimit || obstacle.reason == WaitReason::MaxApplications);
}

}  // namespace

BindingLimits::BindingLimits(const State& state) : state_(state) {
  for (const auto& [id, app] : state.apps) {
    for (const Waiting& waiting : app.waiting) {
      const Obstacle& obstacle = *waiting.obstacle;
      if (!is_limit_of_queue(obstacle)) continue;
      const Queue* queue = app.queue;
      while (queue != nullptr && blocked_.emplace(queue, obstacle.queue, obstacle.resource).second) {
        queue = queue->parent;
      }
    }
  }
}

std::optional<BindingLimit> BindingLimits::of(const Queue& queue, const Resources& demand) const {
  const auto concerns_queue = [&](std::string_view resource, Amount limit) {
    const bool is_common = resource == kPods || resource == kVcore || resource == kMemory;
    return (is_common && limit > 0) || queue.usage.allocated.get(resource) > 0 || demand.get(resource) > 0;
  };
  std::optional<BindingLimit> binding;
  const auto consider = [&](BindingLimit each) {
    each.blocks = blocked_.contains({&queue, each.queue->path(), each.resource});
    if (!binding || std::pair(each.blocks, each.share()) > std::pair(binding->blocks, binding->share())) binding = each;
  };
  for (const Queue* above = &queue; above != nullptr; above = above->parent) {
    shown_maximum(state_, *above).for_each([&](std::string_view resource, Amount limit) {
      // Work that finds one model used up in the cluster may take another.
      if (above->parent == nullptr && is_model_name(resource)) return;
      if (concerns_queue(resource, limit)) consider({above, resource, above->usage.allocated.get(resource), limit});
    });
    if (const std::int64_t limit = above->quota().max_applications) consider({above, {}, above->usage.slots, limit});
  }
  return binding;
}

std::vector<std::string_view> below_guarantee(const Queue& queue, const Resources& demand) {
  std::vector<std::string_view> resources;
  queue.quota().guaranteed.for_each([&](std::string_view resource, Amount guaranteed) {
    if (demand.get(resource) > 0 && queue.usage.allocated.get(resource) < guaranteed) resources.push_back(resource);
  });
  return resources;
}

}  // namespace rota
