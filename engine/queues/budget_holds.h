#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/queues/group.h"

// Which pods a spent budget stops. These go by what is logged, so an answer changes only with an event.

namespace rota {

struct MeterRecord;
struct BudgetRecord;

// A budget that is spent, and whose action is `hold`. It is valid until the next event.
struct BudgetHold {
  const MeterRecord* meter = nullptr;
  const BudgetRecord* budget = nullptr;
};

// The first over the application, from its leaf up, of which `request` asks for some.
std::optional<BudgetHold> find_budget_hold(const App& app, const Resources& request);
// The one that stops a Pending pod, or the gang with which it goes. A gang that holds nodes may take the rest.
std::optional<BudgetHold> find_budget_hold(const Pod& pod);

inline bool is_held_by_budget(const Pod& pod) { return find_budget_hold(pod).has_value(); }
// Whether one stops the placeholders of an application that gathers its gang.
bool is_gang_held_by_budget(const App& app);

// The counted names, `RESOURCE@MODEL` among them, of which the application may take no more. Sorted.
std::vector<std::string> spent_resources(const App& app);
// Those that are models, and that this Pending pod must keep off: none if its gang may take the rest.
std::vector<std::string> spent_models(const Pod& pod);

Obstacle obstacle_of(const BudgetHold& hold);

}  // namespace rota
