#include "engine/gang/forming.h"

#include <algorithm>
#include <ranges>

namespace rota {
namespace {

// A Job makes its pods in batches that follow each other closely.
constexpr Duration kLongestPauseOfAJob = std::chrono::seconds(1);

bool is_waiting_member(const Pod& pod) { return !pod.spec.placeholder && pod.state == PodState::Pending && !pod.doom; }

}  // namespace

const Pod* find_new_founder(const App& app) {
  if (!is_between_runs(app) || app.state == AppState::Resuming || app.state == AppState::Failing) return nullptr;
  const Pod* founder = nullptr;
  std::map<std::string_view, std::int64_t> unserved;
  for (const auto& [id, pod] : app.pods) {
    if (pod->doom && pod->doom->cause == Cause::Replaced) return nullptr;
    if (is_staying_placeholder(*pod) && app.gang.phase == GangPhase::Complete) {
      if (!app.started) return nullptr;
      --unserved[pod->spec.task_group];
    }
    // One that had its placeholder and still waits would fare no better with another.
    const bool had_its_turn = pod->took_placeholder && pod->cause != Cause::Preempted;
    if (!is_waiting_member(*pod) || !pod->spec.declares_gang || had_its_turn) continue;
    ++unserved[pod->spec.task_group];
    if (founder == nullptr) founder = pod;
  }
  if (std::ranges::none_of(unserved, [](const auto& entry) { return entry.second > 0; })) return nullptr;
  if (app.gang.phase == GangPhase::Complete) return founder;
  // What was to be taken from the application's first pods has been.
  if (founder->taken_in == app.state_log.front().time) return nullptr;
  const Shared<GangSpec>& other = founder->spec.other_gang;
  return app.gang.phase != GangPhase::Gathering || (other && other != app.spec->gang) ? founder : nullptr;
}

bool is_wanted(const App& app) {
  if (!app.cancellation) return app.real.live() > 0;
  return std::any_of(app.pods.upper_bound(PodId{app.cancellation->seq}), app.pods.end(),
                     [](const auto& entry) { return !entry.second->spec.placeholder; });
}

bool is_finishing(const App& app) { return std::ranges::any_of(app.gang.groups, &TaskGroupTotals::is_finishing); }

std::map<std::string_view, std::int64_t> members_wanted(const App& app) {
  std::map<std::string_view, std::int64_t> wanted;
  for (const TaskGroup& group : app.spec->gang->groups) wanted[group.name] = group.min_member;
  if (!is_finishing(app)) return wanted;
  std::map<std::string_view, std::int64_t> present;
  for (const auto& [id, pod] : app.pods) present[pod->spec.task_group] += is_waiting_member(*pod) ? 1 : 0;
  for (const TaskGroupTotals& group : app.gang.groups) {
    const auto entry = wanted.find(group.name);
    if (group.is_finishing && entry != wanted.end()) entry->second = std::min(entry->second, present[group.name]);
  }
  return wanted;
}

std::optional<Time> last_members_due(const App& app) {
  if (!is_finishing(app) || !app.gang.open_orders.empty() ||
      app.placeholders.pending() + app.placeholders.staying() > 0) {
    return std::nullopt;
  }
  const std::map<std::string_view, std::int64_t> wanted = members_wanted(app);
  const auto is_whole = [&wanted](const TaskGroup& group) { return wanted.at(group.name) == group.min_member; };
  if (std::ranges::all_of(app.spec->gang->groups, is_whole)) return std::nullopt;
  for (const auto& [id, pod] : app.pods | std::views::reverse) {
    if (is_waiting_member(*pod)) return pod->taken_in + kLongestPauseOfAJob;
  }
  return std::nullopt;
}

}  // namespace rota
