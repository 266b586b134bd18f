#pragma once

#include "engine/queues/scope.h"
#include "replay/report_io/other_teams.h"

namespace rota::audit {

// An application that waits, or one of its pods.
struct Waiter {
  AppId app{};
  PodId pod{};
};

// Adds how a waiting application stands in `state`: what holds it, with the figures, its place in its queue's line and
// who is ahead. For a pod, it is that pod's obstacle, and its place among its application's.
void describe_line(Document& document, OtherTeams& others, const State& state, Waiter waiter, std::size_t limit,
                   const Scope& scope);

}  // namespace rota::audit
