#include "engine/schedule/ranks.h"

#include <algorithm>
#include <functional>

#include "engine/queues/directives.h"

namespace rota {
namespace {

Amount base_of_share(const State& state, const Queue& queue, std::string_view resource) {
  if (!queue.quota().guaranteed.empty()) {
    if (const std::optional<Amount> guaranteed = queue.quota().guaranteed.find(resource)) return *guaranteed;
  }
  for (const Queue* each = &queue; each != nullptr; each = each->parent) {
    if (each->quota().max.empty()) continue;
    if (const std::optional<Amount> max = each->quota().max.find(resource)) return *max;
  }
  return state.capacity.get(resource);
}

double share_of(const State& state, const Queue& queue) {
  double share = 0;
  queue.usage.allocated.for_each([&](std::string_view resource, Amount held) {
    const Amount base = base_of_share(state, queue, resource);
    share = std::max(share, base == 0 ? 1.0 : static_cast<double>(held) / static_cast<double>(base));
  });
  return share;
}

}  // namespace

AppRank rank_of(const App& app, std::int32_t priority) {
  const QueuePolicy& policy = app.queue->policy();
  AppRank rank{.top = -static_cast<std::int64_t>(top_of(app)), .app = app.id};
  if (policy.priority_first) rank.leading_priority = -std::int64_t{priority};
  if (policy.app_order == AppOrder::Fifo) return rank;
  rank.trailing_priority = -std::int64_t{priority};
  app.allocated.for_each([&](std::string_view resource, Amount held) {
    const Amount guaranteed = app.queue->quota().guaranteed.get(resource);
    rank.usage.push_back(static_cast<double>(held) / static_cast<double>(guaranteed == 0 ? 1 : guaranteed));
  });
  std::ranges::sort(rank.usage, std::greater());
  return rank;
}

QueueRank rank_of(const State& state, const Queue& queue, std::string_view path, std::int32_t priority) {
  const Resources& pending = queue.usage.pending;
  return {.leading_priority = queue.parent->policy().priority_first ? -std::int64_t{priority} : 0,
          .share = share_of(state, queue),
          .trailing_priority = -std::int64_t{priority},
          .pending_pods = -pending.pods(),
          .pending_vcore = -pending.vcore(),
          .pending_memory = -pending.memory(),
          .path = path};
}

}  // namespace rota
