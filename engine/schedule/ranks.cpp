#include "engine/schedule/ranks.h"

#include <algorithm>
#include <functional>

#include "engine/model/devices.h"
#include "engine/queues/directives.h"

namespace rota {

AppRank rank_of(const App& app, std::int32_t priority) {
  const QueuePolicy& policy = app.queue->policy();
  AppRank rank{.top = -static_cast<std::int64_t>(top_of(app)), .app = app.id};
  if (policy.priority_first) rank.leading_priority = -std::int64_t{priority};
  if (policy.app_order == AppOrder::Fifo) return rank;
  rank.trailing_priority = -std::int64_t{priority};
  app.allocated.for_each([&](std::string_view resource, Amount held) {
    const Amount guaranteed = app.queue->quota().guaranteed.get(resource);
    if (guaranteed == 0 && is_model_name(resource)) return;
    rank.usage.push_back(static_cast<double>(held) / static_cast<double>(guaranteed == 0 ? 1 : guaranteed));
  });
  std::ranges::sort(rank.usage, std::greater());
  return rank;
}

std::pair<ShareRank, AppRank> full_rank_of(const State& state, const App& app, std::int32_t priority, Time now) {
  AppRank rank = rank_of(app, priority);
  return {share_rank(rank, past_share_at(state, *app.queue, app.spec->user, now)), std::move(rank)};
}

QueueRank rank_of(const Queue& queue, std::string_view path, std::int32_t priority) {
  const Resources& pending = queue.usage.pending;
  return {.leading_priority = queue.parent->policy().priority_first ? -std::int64_t{priority} : 0,
          .trailing_priority = -std::int64_t{priority},
          .pending_pods = -pending.pods(),
          .pending_vcore = -pending.vcore(),
          .pending_memory = -pending.memory(),
          .path = path};
}

}  // namespace rota
