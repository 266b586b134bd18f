#include "tests/simulation/seeded/budget_checks.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/queues/budgets.h"
#include "replay/report_io/output.h"
#include "replay/usage/usage.h"
#include "tests/simulation/seeded/roll_call.h"

namespace rota {
namespace {

// A gang that holds nodes may take the rest, and its real pods their placeholders' room.
bool completes_a_gang(const Pod& pod) {
  if (pod.group != nullptr)
    return RollCall(*pod.group).is_broken() || (pod.pick != Pick::None && pod.group->standing > 0);
  const bool holds_nodes = pod.app->placeholders.holding() > 0 || pod.app->real.holding() > 0;
  return pod.app->spec->gang && !pod.spec.task_group.empty() &&
         (holds_nodes || pod.reservation == ReservationKind::Gang);
}

void require_unspent(const State& state, PodId id, std::string_view deed) {
  const Pod& pod = state.pods.at(id);
  if (completes_a_gang(pod)) return;
  const std::vector<BudgetStatus> budgets = budgets_over(state, *pod.app, state.time);
  for (const Queue* queue = pod.app->queue; queue != nullptr; queue = queue->parent) {
    const BudgetPolicy& policy = *queue->policy().budgets;
    ROTA_CHECK((policy.limits.empty() && policy.per_user.empty()) ||
                   std::ranges::count(budgets, queue->path(), &BudgetStatus::queue) > 0,
               "the budget of " + queue->path() + " is not kept");
  }
  for (const BudgetStatus& budget : budgets) {
    const bool holds = budget.terms.action == BudgetAction::Hold && pod.request().get(budget.resource) > 0;
    ROTA_CHECK(!holds || budget.spent < budget.limit,
               fmt::format("{} {}, though {}", pod.spec.name, deed, describe(budget)));
  }
}

}  // namespace

void check_against_budgets(const State& state, const Event& event) {
  if (const auto* move = std::get_if<PodMoved>(&event)) {
    if (move->to == PodState::Allocated && move->cause == Cause::Scheduled) require_unspent(state, move->pod, "starts");
  } else if (const auto* set = std::get_if<ReservationSet>(&event)) {
    if (set->node != NodeId::None && set->kind == ReservationKind::Preemption)
      require_unspent(state, set->pod, "preempts");
  }
}

void Accountant::see(const Frame& frame, const State& after) {
  if (frame.first_seq == 1) {
    log_.reset();
    log_.emplace(scratch_.emplace() / "log", LogWriterOptions{.sync = false});
  }
  log_->commit(frame);
  for (const Event& event : frame.events) {
    const auto* added = std::get_if<PodAdded>(&event);
    if (added == nullptr || added->spec.user.empty()) continue;
    mingled_users_.insert({added->spec.user, after.find_app(added->app)->spec->user});
  }
}

void Accountant::check(const State& state) const {
  for (const BudgetStatus& budget : budgets_at(state, state.time)) {
    if (budget.since == state.time || mingled_users_.contains(budget.user)) continue;
    audit::UsageOptions options{
        .from = budget.since, .to = state.time, .by = {{audit::GroupKey::Kind::Model}}, .queue = budget.queue};
    if (!budget.user.empty()) options.user = budget.user;
    StringOutput output;
    const std::string_view resource = without_model(budget.resource);
    Amount used = 0;
    for (const auto& [model, row] : audit::measure_usage(log_->reader(), options, output).groups) {
      if (resource != budget.resource && model_name(resource, model) != budget.resource) continue;
      for (const Resources& share : row.milliseconds) used += share.get(resource);
    }
    ROTA_CHECK(budget.spent == used, fmt::format("{} has spent {} {} milliseconds since {}, and used {}",
                                                 name_of_spender(budget.queue, budget.user), budget.spent,
                                                 budget.resource, format_time(budget.since), used));
  }
}

}  // namespace rota
