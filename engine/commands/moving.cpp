#include "engine/commands/moving.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/lifecycle/admission.h"
#include "engine/lifecycle/time_limits.h"
#include "engine/queues/limits.h"
#include "engine/queues/pod_groups.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

bool limits_run_times(const Queue& leaf) {
  return leaf.policy().time_default > Duration::zero() || leaf.policy().time_max > Duration::zero();
}

std::string why_a_gang_is_too_large(const State& state, const App& app, const Queue& leaf) {
  const Placement there{.queue = leaf.path()};
  std::string why = app.gang.phase == GangPhase::Gathering ? why_gang_never_fits(state, *app.spec->gang, there) : "";
  std::set<GroupId> seen;
  for (const auto& [id, pod] : app.pods) {
    if (!why.empty()) break;
    if (pod->group == nullptr || !seen.insert(pod->group_id).second) continue;
    Resources total;
    for (const Pod* member : members_to_pick(*pod->group)) total += member->request();
    why = why_gang_never_fits(state, total, there);
  }
  return why;
}

std::string why_a_pod_runs_too_long(const State& state, const App& app, const Queue& leaf) {
  if (leaf.policy().time_max == Duration::zero()) return "";
  for (const auto& [id, pod] : app.pods) {
    if (!pod->spec.run_time.stated) continue;
    if (std::string refusal = grant_anew(state, *pod, leaf).refusal; !refusal.empty()) return refusal;
  }
  return "";
}

// An application that runs keeps its slot while it waits for nodes, and so needs one wherever it is new.
std::string why_there_is_no_slot(const App& app, const Queue& leaf) {
  if (!app.holds_slot()) return "";
  const std::string group = choose_group(leaf, app.spec->groups);
  const auto is_full = [](const Limit* limit, const ByName<Usage>& accounts, const std::string& name) {
    const auto account = accounts.find(name);
    return limit != nullptr && limit->max_applications > 0 && account != accounts.end() &&
           account->second.slots >= limit->max_applications;
  };
  for (const Queue* queue = &leaf; queue != nullptr; queue = queue->parent) {
    const bool is_new = !is_within(*app.queue, *queue);
    const std::int64_t most = queue->quota().max_applications;
    if ((is_new && most > 0 && queue->usage.slots >= most) ||
        (is_new && is_full(user_limit(*queue, app.spec->user), queue->users, app.spec->user)) ||
        ((is_new || group != app.group) && is_full(group_limit(*queue, group), queue->groups, group))) {
      return fmt::format("it counts as running, and a maxapplications of {} has no room for it", queue->path());
    }
  }
  return "";
}

}  // namespace

std::string why_it_cannot_move(const State& state, const App& app, const Queue& leaf) {
  if (const std::int64_t holding = app.real.holding() + app.placeholders.holding(); holding > 0) {
    return fmt::format("{} of its pods {} a node", holding, holding == 1 ? "holds" : "hold");
  }
  std::string why = why_queue_refuses(state, leaf, *app.spec);
  if (why.empty()) why = why_a_gang_is_too_large(state, app, leaf);
  if (why.empty()) why = why_a_pod_runs_too_long(state, app, leaf);
  return why.empty() ? why_there_is_no_slot(app, leaf) : why;
}

Seq move_app(Journal& journal, const App& app, const Queue& leaf, Directive directive) {
  const bool may_change_limits = limits_run_times(*app.queue) || limits_run_times(leaf);
  // The old leaf's rights won that room.
  for (const auto& [id, pod] : app.pods) {
    if (pod->reserved_node != nullptr) journal.record(ReservationSet{id});
  }
  directive.seq = journal.state().seq + 1;
  const Seq seq = journal.record(CommandGiven{CommandKind::Move, leaf.path(), app.id, Shared(std::move(directive)),
                                              choose_group(leaf, app.spec->groups)});
  if (may_change_limits) reset_run_times(journal, app);
  return seq;
}

}  // namespace rota
