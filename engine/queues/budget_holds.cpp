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

// Null unless it is a real pod that names one.
const TaskGroup* task_group_of(const Pod& pod) {
  const std::vector<TaskGroup>& groups = pod.app->spec->gang->groups;
  const auto group = std::ranges::find(groups, pod.spec.task_group, &TaskGroup::name);
  return pod.spec.placeholder || group == groups.end() ? nullptr : &*group;
}

// Whether its gang holds nodes, but too few for its task group, as after a loss. A Job that has begun to finish only
// goes on to its next completions.
bool is_missed_by_its_gang(const Pod& pod, const TaskGroup& group) {
  const App& app = *pod.app;
  const auto totals = std::ranges::find(app.gang.groups, group.name, &TaskGroupTotals::name);
  if (app.gang.phase != GangPhase::Complete || app.real.staying() + app.placeholders.staying() == 0 ||
      (totals != app.gang.groups.end() && totals->is_finishing)) {
    return false;
  }
  const auto has_place = [&group](const auto& entry) {
    const Pod& member = *entry.second;
    return member.spec.task_group == group.name &&
           (is_standing(member.state) || (member.state == PodState::Pending && member.took_placeholder));
  };
  return std::ranges::count_if(app.pods, has_place) < group.min_member;
}

// A real pod is exempt only as far as its task group declared the resource, or a tiny placeholder would let anything
// in.
bool completes_a_gang(const Pod& pod, std::string_view resource) {
  if (pod.spec.placeholder) return pod.app->placeholders.staying() > 0;
  if (pod.pick != Pick::None) return pod.group->standing > 0;
  const TaskGroup* group = task_group_of(pod);
  const std::string_view counted = without_model(resource);
  if (group == nullptr || pod.request().get(counted) > group->min_resource.get(counted)) return false;
  // A hand-over asks only about models, and by then the gang's last placeholder may have gone.
  const bool is_running = is_model_name(resource) || pod.app->real.holding() + pod.app->placeholders.holding() > 0;
  return (pod.took_placeholder && is_running) || is_missed_by_its_gang(pod, *group);
}

}  // namespace

std::optional<BudgetHold> find_hold_on_placeholders(const App& app) {
  if (app.gang.phase != GangPhase::Gathering || app.placeholders.staying() > 0) return std::nullopt;
  return first_hold_over(app, [&app](std::string_view resource) {
    return app.pending.get(resource) > 0 && std::ranges::any_of(app.pods, [resource](const auto& entry) {
             const Pod& pod = *entry.second;
             // Placeholders have no claims, so a real member may ask for more than they do.
             const bool is_member = pod.spec.placeholder || task_group_of(pod) != nullptr;
             return is_member && pod.state == PodState::Pending && !pod.doom && pod.request().get(resource) > 0;
           });
  });
}

std::optional<BudgetHold> find_hold_on_picked(const App& app, const PodGroup& group) {
  if (group.standing > 0) return std::nullopt;
  return first_hold_over(app, [&](std::string_view resource) {
    return app.pending.get(resource) > 0 && std::ranges::any_of(group.pods, [resource](const auto& entry) {
             const Pod& pod = *entry.second;
             return pod.state == PodState::Pending && pod.pick != Pick::None && pod.request().get(resource) > 0;
           });
  });
}

std::optional<BudgetHold> find_budget_hold(const App& app, const Resources& request) {
  return first_hold_over(app, [&request](std::string_view resource) { return request.get(resource) > 0; });
}

std::optional<BudgetHold> find_budget_hold(const Pod& pod) {
  if (pod.spec.placeholder) return find_hold_on_placeholders(*pod.app);
  if (pod.pick != Pick::None) return find_hold_on_picked(*pod.app, *pod.group);
  return first_hold_over(*pod.app, [&pod](std::string_view resource) {
    return pod.request().get(resource) > 0 && !completes_a_gang(pod, resource);
  });
}

bool is_under_a_spent_budget(const App& app) {
  return first_hold_over(app, [](std::string_view /*resource*/) { return true; }).has_value();
}

bool is_under_a_budget_for_a_model(const App& app) {
  bool is_found = false;
  for_each_meter_over(app, [&is_found](const Queue& /*queue*/, const MeterRecord& meter) {
    const auto is_for_a_model = [](const BudgetRecord& budget) { return is_model_name(budget.resource); };
    is_found = is_found || (meter.spending && std::ranges::any_of(meter.spending->budgets, is_for_a_model));
  });
  return is_found;
}

std::size_t claim_to_exemption(const Pod& pod) {
  const TaskGroup* group = task_group_of(pod);
  if (group == nullptr || !is_under_a_spent_budget(*pod.app)) return 0;
  const auto place = static_cast<std::size_t>(group - pod.app->spec->gang->groups.data());
  return 2 * place + (pod.took_placeholder ? 2 : 1);
}

std::vector<std::string> spent_resources(const App& app) {
  std::vector<std::string> names;
  for_each_hold_over(app, [&names](const BudgetHold& hold) { names.push_back(hold.budget->resource); });
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::vector<std::string> spent_models(const Pod& pod) {
  std::vector<std::string> names = spent_resources(*pod.app);
  std::erase_if(names, [&pod](const std::string& name) { return !is_model_name(name) || completes_a_gang(pod, name); });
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
