#include "engine/queues/budget_holds.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/devices.h"
#include "engine/objects/text.h"
#include "engine/projector/meters.h"
#include "engine/queues/budgets.h"

namespace rota {
namespace {

template <typename Visit>
void for_each_hold_over(const App& app, Visit visit) {
  for_each_meter_over(app, [&visit](const Queue& /*queue*/, const MeterRecord& meter) {
    if (!meter.spending || meter.spending->terms.action != BudgetAction::Hold) return;
    for (const BudgetRecord& budget : meter.spending->budgets) {
      if (budget.spent_until) visit(BudgetHold{&meter, &budget});
    }
  });
}

template <typename IsAsked>
std::optional<BudgetHold> first_hold_over(const App& app, IsAsked is_asked) {
  std::optional<BudgetHold> first;
  for_each_hold_over(app, [&](const BudgetHold& hold) {
    if (!first && is_asked(hold.budget->resource)) first = hold;
  });
  return first;
}

bool completes_a_gang(const Pod& pod) {
  if (pod.spec.placeholder) return pod.app->placeholders.staying() > 0;
  return pod.took_placeholder || (pod.pick != Pick::None && pod.group->standing > 0);
}

std::optional<BudgetHold> hold_on_placeholders(const App& app) {
  return first_hold_over(app, [&app](std::string_view resource) {
    return app.pending.get(resource) > 0 && std::ranges::any_of(app.pods, [resource](const auto& entry) {
             const Pod& pod = *entry.second;
             return pod.spec.placeholder && pod.state == PodState::Pending && !pod.doom &&
                    pod.request().get(resource) > 0;
           });
  });
}

std::optional<BudgetHold> hold_on_picked(const App& app, const PodGroup& group) {
  return first_hold_over(app, [&](std::string_view resource) {
    return app.pending.get(resource) > 0 && std::ranges::any_of(group.pods, [resource](const auto& entry) {
             const Pod& pod = *entry.second;
             return pod.state == PodState::Pending && pod.pick != Pick::None && pod.request().get(resource) > 0;
           });
  });
}

}  // namespace

std::optional<BudgetHold> find_budget_hold(const App& app, const Resources& request) {
  return first_hold_over(app, [&request](std::string_view resource) { return request.get(resource) > 0; });
}

std::optional<BudgetHold> find_budget_hold(const Pod& pod) {
  if (completes_a_gang(pod)) return std::nullopt;
  if (pod.spec.placeholder) return hold_on_placeholders(*pod.app);
  return pod.pick != Pick::None ? hold_on_picked(*pod.app, *pod.group) : find_budget_hold(*pod.app, pod.request());
}

bool is_gang_held_by_budget(const App& app) {
  return app.gang.phase == GangPhase::Gathering && app.placeholders.staying() == 0 && hold_on_placeholders(app);
}

std::vector<std::string> spent_resources(const App& app) {
  std::vector<std::string> names;
  for_each_hold_over(app, [&names](const BudgetHold& hold) { names.push_back(hold.budget->resource); });
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::vector<std::string> spent_models(const Pod& pod) {
  if (completes_a_gang(pod)) return {};
  std::vector<std::string> names = spent_resources(*pod.app);
  std::erase_if(names, [](const std::string& name) { return !is_model_name(name); });
  return names;
}

Obstacle obstacle_of(const BudgetHold& hold) {
  const MeterRecord& meter = *hold.meter;
  return {.reason = WaitReason::Budget,
          .queue = meter.queue,
          .scope = meter.user.empty() ? LimitScope::Queue : LimitScope::User,
          .resource = hold.budget->resource,
          .detail = fmt::format("{} has spent its budget of {} for the {} that ends at {}",
                                name_of_spender(meter.queue, meter.user), hold.budget->resource,
                                lower_case(name_of(meter.spending.value_or(SpendingRecord()).terms.period)),
                                format_time(hold.budget->spent_until.value_or(Time())))};
}

}  // namespace rota
