#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/projector/state.h"
#include "engine/queues/past_shares.h"

// Sort keys for who goes next. The lowest goes first, so what should be high is negated.

namespace rota {

struct AppRank {
  std::int64_t top = 0;
  std::int64_t leading_priority = 0;
  std::vector<double> usage;  // From the largest; empty under `fifo`.
  std::int64_t trailing_priority = 0;
  AppId app{};
  std::partial_ordering operator<=>(const AppRank&) const = default;
};

struct PodRank {
  AppRank app;
  std::int64_t priority = 0;
  PodId pod{};
  std::partial_ordering operator<=>(const PodRank&) const = default;
};

// What goes before an application's rank in a leaf that orders its users.
struct ShareRank {
  std::int64_t top = 0;
  std::int64_t leading_priority = 0;
  PastShare share;
  std::strong_ordering operator<=>(const ShareRank&) const = default;
};

inline ShareRank share_rank(const AppRank& app, const PastShare& of_user) {
  return {app.top, app.leading_priority, of_user};
}

struct QueueRank {
  std::int64_t leading_priority = 0;
  double share = 0;  // One of these two is 0 for all siblings.
  PastShare past_share;
  std::int64_t trailing_priority = 0;
  Amount pending_pods = 0;
  Amount pending_vcore = 0;
  Amount pending_memory = 0;
  std::string_view path;
  std::partial_ordering operator<=>(const QueueRank&) const = default;
};

// Among the applications of its leaf. `priority` is the highest of its pending pods.
AppRank rank_of(const App& app, std::int32_t priority);
// The same with its user's past share, for a single comparison.
std::pair<ShareRank, AppRank> full_rank_of(const State& state, const App& app, std::int32_t priority, Time now);
// Among its siblings, but for its share. `priority` has the queue's offset or fence applied. `path` must outlive the
// rank.
QueueRank rank_of(const Queue& queue, std::string_view path, std::int32_t priority);

}  // namespace rota
