#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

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

struct QueueRank {
  std::int64_t leading_priority = 0;
  double share = 0;
  std::int64_t trailing_priority = 0;
  Amount pending_pods = 0;
  Amount pending_vcore = 0;
  Amount pending_memory = 0;
  std::string_view path;
  std::partial_ordering operator<=>(const QueueRank&) const = default;
};

// Among the applications of its leaf. `priority` is the highest of its pending pods.
AppRank rank_of(const App& app, std::int32_t priority);
// Among its siblings. `priority` has the queue's offset or fence applied. `path` must outlive the rank.
QueueRank rank_of(const State& state, const Queue& queue, std::string_view path, std::int32_t priority);

}  // namespace rota
