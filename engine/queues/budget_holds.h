#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/queues/directives.h"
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

// The same for the placeholders of an application that gathers its gang, and for a pod group's picked members.
std::optional<BudgetHold> find_hold_on_placeholders(const App& app);
std::optional<BudgetHold> find_hold_on_picked(const App& app, const PodGroup& group);

inline bool is_held_by_budget(const Pod& pod) { return find_budget_hold(pod).has_value(); }
// By a command or by a budget.
inline bool is_stopped(const Pod& pod) { return is_suspended(*pod.app) || is_held_by_budget(pod); }
bool is_under_a_spent_budget(const App& app);
// Spent or not.
bool is_under_a_budget_for_a_model(const App& app);
// Equal real pods of one application are all held or all exempt if this is equal too.
std::size_t claim_to_exemption(const Pod& pod);

// The counted names, `RESOURCE@MODEL` among them, of which the application may take no more. Sorted.
std::vector<std::string> spent_resources(const App& app);
// Those that are models, and that this Pending pod must keep off: none if its gang may take the rest.
std::vector<std::string> spent_models(const Pod& pod);

Obstacle obstacle_of(const BudgetHold& hold);

}  // namespace rota
