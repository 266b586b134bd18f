#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/projector/state.h"

namespace rota {

struct ForecastOptions;

struct AppEstimate {
  Shared<AppSpec> spec;
  std::string queue;
  std::string_view reason;
  std::optional<Time> promise;
  std::optional<Time> start;  // Of its next pod, or its gang. Unset if the forecast did not get to one.
  bool operator==(const AppEstimate&) const = default;
};

// When the work that waits in one state will start.
struct Estimates {
  Seq seq = 0;
  Time from;
  Time good_until;             // While nothing is logged, a later `from` would give the same.
  std::optional<Time> cut_at;  // If set, the forecast was too much work, and tells nothing from here on.
  std::map<AppId, AppEstimate> apps;
  std::map<PodId, Time> pods;  // It may lack the later pods of a large application.

  std::optional<Time> start_of(AppId app) const;
  std::optional<Time> start_of(PodId pod) const;
  bool operator==(const Estimates&) const = default;
};

Estimates estimate_starts(State state, ForecastOptions options);

// What to tell a person about a forecast that was cut short.
std::string describe_cut(Time cut_at);

}  // namespace rota
