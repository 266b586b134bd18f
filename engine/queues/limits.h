#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// The entry that names the user, or else the wildcard's. Null if neither exists.
const Limit* user_limit(const Queue& queue, std::string_view user);
// The entry that names exactly this group, which may be the wildcard. Null if there is none.
const Limit* group_limit(const Queue& queue, std::string_view group);
// The group that an application with these groups is charged to in `leaf`; empty if none.
std::string choose_group(const Queue& leaf, const std::vector<std::string>& groups);

// One limit that an application is under. The pointers are valid until the next event.
struct Ceiling {
  const Queue* queue = nullptr;
  LimitScope scope = LimitScope::Queue;
  const Resources* max = nullptr;
  std::int64_t max_applications = 0;
  const Usage* usage = nullptr;
};

// Every limit on an unfinished application, from its leaf up.
std::vector<Ceiling> ceilings_of(const App& app);

// An empty `resource` stands for the limit on applications.
Obstacle obstacle_at(const Ceiling& ceiling, std::string_view resource);

// The limit that keeps `request` from being allocated to the application now, if any.
std::optional<Obstacle> find_limit_in_the_way(const App& app, const Resources& request);

// The figures behind an obstacle that is a limit, as they stand now. For a limit on applications they are counts.
struct LimitFigures {
  Amount used = 0;
  Amount limit = 0;
  Amount needed = 0;
};
std::optional<LimitFigures> figures_of(const App& app, const Obstacle& obstacle, const Resources& request);

// What the application's waiting pods of this shape must get at once: one pod's request, or its gang's total.
Resources amount_waited_for(const State& state, const App& app, ShapeId shape);

// "root.etl has 9 of its 10 vcore in use; the pod needs 2", or the obstacle's own sentence.
std::string explain_obstacle(const App& app, const Obstacle& obstacle, const Resources& request);

}  // namespace rota
