#include "engine/gang/group_clocks.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"
#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

constexpr Duration kWaitForMembers = std::chrono::seconds(60);

Duration timeout_of(const PodGroup& group) { return group.spec->claim->timeout.value_or(GangTimeout()).length; }

void warn_oldest(Journal& journal, const PodGroup& group, const char* action, std::string note) {
  if (const Pod* pod = oldest_live_member(group))
    post_warning(journal, *pod, "GangScheduling", action, std::move(note));
}

}  // namespace

std::optional<Time> GroupClocks::next_due() const {
  return earliest(deadlines_.next(), earliest(surrenders_.next(), warnings_.next()));
}

void GroupClocks::follow(const PodGroup& group) {
  const App* app = group.live > 0 ? journal_.state().find_app(group.app) : nullptr;
  follow_timeout(group, app);
  deadlines_.set(group.id, group.deadline);

  const bool is_active = app != nullptr && app->queue != nullptr && !is_suspended(*app);
  const Duration patience = is_active ? app->queue->policy().give_up_after : Duration::zero();
  const bool may_give_up = patience > Duration::zero() && group.standing > 0 && group.picked > 0;
  surrenders_.set(group.id, may_give_up ? std::optional(group.picked_since + patience) : std::nullopt);

  const bool lacks_members = group.terms->is_usable() && group.standing == 0 && group.pending > 0 &&
                             group.picked == 0 && shortfall_of(group) > 0;
  if (!lacks_members) warned_.erase(group.id);
  const bool is_to_warn = lacks_members && !warned_.contains(group.id);
  if (!is_to_warn) {
    warnings_.set(group.id, std::nullopt);
  } else if (!warnings_.contains(group.id)) {
    const auto waits = [](const auto& entry) { return entry.second->state == PodState::Pending; };
    warnings_.set(group.id, std::ranges::find_if(group.pods, waits)->second->taken_in + kWaitForMembers);
  }
}

void GroupClocks::follow_timeout(const PodGroup& group, const App* app) {
  const bool is_timed = group.spec->claim->timeout && app != nullptr && app->queue != nullptr && group.pending > 0 &&
                        group.standing == 0 && group.terms->is_usable() && shortfall_of(group) > 0;
  if (!is_timed) {
    // One that was given up is a group again once its pods are through.
    const bool is_given_up = group.is_given_up && group.live > 0;
    if (group.deadline || group.time_left || is_given_up != group.is_given_up) {
      journal_.record(GroupClockSet{.group = group.id, .is_given_up = is_given_up});
    }
  } else if (const std::optional<Suspension> suspension = suspension_of(*app)) {
    if (!group.deadline) return;
    journal_.record(
        GroupClockSet{.group = group.id, .left = time_left_at(*suspension, *app, *group.deadline, timeout_of(group))});
  } else if (group.deadline && find_hold_on_picked(*app, group)) {
    stop(group);
  } else if (!group.deadline && group.picked == 0) {
    start(group);
  }
}

void GroupClocks::start(const PodGroup& group) {
  journal_.record(GroupClockSet{group.id, journal_.now() + group.time_left.value_or(timeout_of(group))});
}

void GroupClocks::stop(const PodGroup& group) {
  const Duration left = std::max(group.deadline.value_or(Time()) - journal_.now(), Duration());
  journal_.record(GroupClockSet{.group = group.id, .left = left});
}

void GroupClocks::forget(GroupId group) {
  for (Agenda<GroupId>* agenda : {&deadlines_, &surrenders_, &warnings_}) agenda->set(group, std::nullopt);
  warned_.erase(group);
}

void GroupClocks::fire() {
  const State& state = journal_.state();
  for (const GroupId id : warnings_.take_due(journal_.now())) {
    const PodGroup& group = state.groups.at(id);
    warned_.insert(id);
    warn_oldest(journal_, group, "MembersMissing",
                describe_missing_members(group) + ", and none starts until all exist");
  }
  for (const GroupId id : deadlines_.take_due(journal_.now())) time_out(state.groups.at(id));
  for (const GroupId id : surrenders_.take_due(journal_.now())) give_up(state.groups.at(id));
}

void GroupClocks::time_out(const PodGroup& group) {
  const std::string reason =
      fmt::format("{} did not start within {}", qualified_name(*group.spec), format_duration(timeout_of(group)));
  const bool is_hard = group.spec->claim->timeout.value_or(GangTimeout()).hard;
  warn_oldest(journal_, group, "GangSchedulingFailed",
              reason + (is_hard ? ", so its pods fail" : ", so its pods are now scheduled one by one"));
  release_reservations(journal_, group);
  journal_.record(GroupClockSet{.group = group.id, .is_given_up = !is_hard, .has_timed_out = true});
  if (!is_hard) return;
  const App& app = journal_.state().apps.at(group.app);
  // The application's owner reads its failure, and the group may be of somebody else's namespace.
  if (app.state == AppState::Accepted && std::ssize(app.pods) == group.live)
    transitions_.move(app, AppState::Failing,
                      "its pod group did not start within " + format_duration(timeout_of(group)));
  for (const auto& [id, pod] : group.pods) {
    if (pod->state == PodState::Pending) transitions_.reject(*pod, Cause::TimedOut, reason);
  }
}

void GroupClocks::give_up(const PodGroup& group) {
  const Duration patience = journal_.state().apps.at(group.app).queue->policy().give_up_after;
  warn_oldest(journal_, group, "GangGivenUp",
              fmt::format("Deleting the members of {} that have a node, since it has been broken for {}",
                          qualified_name(*group.spec), format_duration(patience)));
  for (const auto& [id, pod] : group.pods) {
    if (is_standing(pod->state)) transitions_.doom(*pod, {.cause = Cause::GivenUp});
  }
}

}  // namespace rota
