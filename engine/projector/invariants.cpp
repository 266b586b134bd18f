#include "engine/projector/invariants.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/model/check.h"
#include "engine/projector/all_apps.h"
#include "engine/projector/app_block.h"
#include "engine/projector/group_invariants.h"
#include "engine/projector/meter_invariants.h"
#include "engine/projector/recount.h"

namespace rota {
namespace {

using Faults = std::vector<std::string>;

bool has_negative(const Resources& resources) {
  bool found = false;
  resources.for_each([&found](std::string_view, Amount amount) { found = found || amount < 0; });
  return found;
}

bool agrees_with_pods(const App& app) {
  switch (app.state) {
    case AppState::New:
      return app.queue_path.empty() && app.real.holding() + app.placeholders.live() == 0;
    case AppState::Expired:
      return false;
    case AppState::Accepted:
      return app.real.pending() > 0 && app.real.holding() == 0;
    case AppState::Starting:
      return app.real.holding() > 0 && app.real.in(PodState::Running) == 0;
    case AppState::Running:
      return app.real.live() > 0;
    case AppState::Completing:
      return app.real.live() == 0;
    case AppState::Resuming:
      return app.placeholders.live() > 0 && app.real.holding() == 0;
    case AppState::Failing:
      return !app.pods.empty() && app.real.pending() == 0;
    case AppState::Completed:
    case AppState::Failed:
    case AppState::Rejected:
      return app.pods.empty();
  }
  return false;
}

bool has_fitting_outcome(const App& app) {
  if (!is_finished(app.state)) return !app.outcome;
  if (app.state == AppState::Rejected) return app.outcome == Outcome::Rejected;
  if (app.state == AppState::Failed) return app.outcome == Outcome::Failed;
  if (!app.started) return app.outcome == Outcome::NeverStarted;
  if (app.outcome == Outcome::Unknown) return app.only_executors;
  return app.outcome == Outcome::Succeeded || app.outcome == Outcome::Failed || app.outcome == Outcome::Cancelled;
}

void check_app(const State& state, const App& app, Faults& faults) {
  const auto expect = [&](bool holds, std::string_view otherwise) {
    if (!holds)
      faults.push_back(fmt::format("application {} is {} but {}", app.spec->id, name_of(app.state), otherwise));
  };
  if (!agrees_with_pods(app)) {
    expect(false,
           fmt::format("has {} pending and {} holding real pods ({} Running) and {} placeholders", app.real.pending(),
                       app.real.holding(), app.real.in(PodState::Running), app.placeholders.live()));
  }
  const bool finished = is_finished(app.state);
  expect(has_fitting_outcome(app), app.outcome ? "has an outcome that does not fit" : "has no outcome");
  expect(app.finished.has_value() == finished, finished ? "has no finish time" : "has a finish time");
  expect(app.started || !counts_as_running(app.state), "has no start time");
  expect(finished || app.state == AppState::New || !app.queue_path.empty(), "is in no queue");
  expect(finished || app.state == AppState::Failing || state.find_app(app.spec->id) == &app, "a later one has its id");
  expect(app.gang.open_orders.empty() || app.gang.phase == GangPhase::Gathering,
         "has ordered placeholders for a gang that is not gathering");
  expect(!app.gang.deadline || !app.gang.time_left, "has a gang whose clock both runs and stands still");
  expect(app.gang.broken.empty() ==
             std::ranges::all_of(app.gang.groups, [](const TaskGroupTotals& group) { return group.lost == 0; }),
         "has a gang that is broken without a loss, or whole with one");
  for (const Waiting& waiting : app.waiting) {
    expect(app.pending_by_shape.contains(waiting.shape), "has a reason to wait for pods that are not pending");
  }
  expect(!finished || (!app.hold && !app.top), "is held or put first");
  expect(!app.top || app.top->seq > app.move->seq, "was put first in a queue that it has left");
  for (const Shared<Directive>* command : {&app.hold, &app.top, &app.move, &app.cancellation}) {
    expect((*command)->seq <= state.seq, "has a command from the future");
  }
  std::int64_t preempted = 0;
  for (const PreemptorTally& tally : app.preemptors) preempted += tally.pods;
  expect(preempted <= app.pods_preempted, "names preemptors for more pods than it has lost");
  for (const UsageEntry& entry : app.usage) expect(!has_negative(entry.milliseconds), "has negative usage");
}

void check_block(const State& state, const AppBlock& block, Faults& faults) {
  try {
    std::size_t slot = 0;
    for (AppRecord& record : block.read_all()) {
      const App app{std::move(record)};
      check_app(state, app, faults);
      AppBrief brief = block.brief(slot);
      brief.whole = &app;
      if (brief != brief_of(app) || block.expiries()[slot] != expiry_of(app)) {
        faults.push_back(fmt::format("application {} has the wrong brief in its block", app.spec->id));
      }
      ++slot;
    }
  } catch (const InvariantViolation& damage) {
    faults.emplace_back(damage.what());
  }
}

void check_pod(const Pod& pod, Faults& faults) {
  const auto expect = [&](bool holds, std::string_view otherwise) {
    if (holds) return;
    faults.push_back(fmt::format("pod {} is {} but {}", qualified_name(pod.spec), name_of(pod.state), otherwise));
  };
  const bool holding = is_holding(pod.state);
  expect(holding || pod.node_id == NodeId::None, "has a node");
  expect(pod.state != PodState::Pending || !pod.is_foreign(), "is another scheduler's");
  expect(!holding || pod.is_foreign() || pod.ever_allocated, "was never allocated");
  expect(pod.state == PodState::Pending || pod.reserved_node_id == NodeId::None, "reserves a node");
  expect(pod.state == PodState::Allocated || !pod.volume_plan, "waits for volumes");
  expect(!holding || pod.state == PodState::Terminating || !pod.doom, "is being deleted");
  expect(pod.state == PodState::Terminating || !pod.overdue, "is overdue");
  expect(pod.state >= PodState::Terminating || !pod.end, "has a reason for its end");
  const bool runs = pod.state == PodState::Bound || pod.state == PodState::Running;
  expect(pod.bound || !runs, "has no time of its bind");
  expect(!pod.bound || pod.state > PodState::Allocated, "has a time of its bind");
  const RunTime& time = pod.spec.run_time;
  expect(!time.has_limit() || (time.has_prediction() && time.prediction <= time.limit), "is predicted past its limit");
  expect(!time.is_endless() || !time.has_prediction(), "is endless and has a prediction");
  expect(!time.has_limit() || !(pod.spec.placeholder || pod.is_foreign()), "may have no limit of its own");
  expect(pod.doom->cause != Cause::Cancelled || (pod.app != nullptr && pod.app->cancellation),
         "is cancelled without its application");
  expect(!pod.is_over_its_limit() || time.has_limit(), "is deleted at a limit that it does not have");
}

void check_holders(const State& state, Faults& faults) {
  std::set<Seq> ranks;
  for (const auto& [path, queue] : state.queues) {
    if (!queue.holder) continue;
    const Holder& holder = *queue.holder;
    const auto expect = [&faults, &leaf = path](bool holds, std::string_view otherwise) {
      if (!holds) faults.push_back(fmt::format("the holder of {} {}", leaf, otherwise));
    };
    const Pod* pod = state.find_pod(holder.pod);
    const App* app = state.find_app(holder.app);
    expect(pod != nullptr && pod->state == PodState::Pending, "is no Pending pod");
    expect(pod == nullptr || pod->app_id == holder.app, "names another application than its pod's");
    expect(app != nullptr && app->queue_path == path, "is no application of that queue");
    expect(path == holder.top_queue || path.starts_with(holder.top_queue + '.'), "guards a queue that it is not in");
    expect(holder.since <= state.time && holder.rank <= state.seq, "became one in the future");
    expect(ranks.insert(holder.rank).second, "has the rank of another");
  }
}

void check_samples(const State& state, Faults& faults) {
  Time before = Time::min();
  for (const SampleRecord& record : state.samples.records()) {
    const bool sound = record.newest.app != AppId::None && record.newest.app != record.older.app &&
                       record.newest.length >= std::chrono::seconds(1) && record.newest.taken >= before &&
                       state.time < record.newest.taken + kSampleLife;
    if (!sound) faults.push_back(fmt::format("the samples of {} in {} are wrong", record.user, record.queue));
    before = record.newest.taken;
  }
}

void check_totals(const State& state, Faults& faults) {
  const auto expect = [&](bool holds, std::string_view otherwise) {
    if (!holds) faults.emplace_back(otherwise);
  };
  const Totals& totals = state.totals;
  expect(totals.apps_entered[index_of(AppState::New)] ==
             std::accumulate(state.apps_by_state.begin(), state.apps_by_state.end(), Amount{0}),
         "the applications by state do not add up to those ever submitted");
  expect(totals.pods_allocated >= state.real_pods.holding(), "more pods hold a node than were ever allocated");
  const HistoryRow last = state.history.empty() ? HistoryRow() : state.history.back();
  expect(last.running_apps == state.running_apps() && last.running_pods == state.real_pods.holding() &&
             last.cumulative_pods == totals.pods_allocated,
         "the history does not end at the present counts");
  const auto out_of_order = [](const HistoryRow& row, const HistoryRow& next) {
    return row.start >= next.start || row.cumulative_pods > next.cumulative_pods;
  };
  expect(std::ranges::adjacent_find(state.history, out_of_order) == state.history.end(), "the history goes backwards");
}

// Each pod that was ever allocated has been released once, or has that still before it.
void check_releases(const State& state, Faults& faults) {
  std::int64_t in_cluster = 0;
  std::unordered_map<const Queue*, std::int64_t> in_queue;
  for (const auto& [id, pod] : state.pods) {
    if (pod.app == nullptr || pod.spec.placeholder || !pod.ever_allocated || pod.returned) continue;
    ++in_cluster;
    for (const Queue* queue = pod.app->queue; queue != nullptr; queue = queue->parent) ++in_queue[queue];
  }
  const auto expect = [&faults](const Totals& totals, std::int64_t unreleased, std::string_view where) {
    if (Amount{totals.pods_released} + unreleased == totals.pods_allocated) return;
    faults.push_back(fmt::format("{} has allocated {} pods, but has released {} and has {} to release", where,
                                 totals.pods_allocated, totals.pods_released, unreleased));
  };
  expect(state.totals, in_cluster, "the cluster");
  for (const auto& [path, queue] : state.queues) expect(queue.totals, in_queue[&queue], path);
}

}  // namespace

std::vector<std::string> check_invariants(const State& state, Seq blocks_checked_until) {
  Faults faults = recount(state);
  for (const auto& [id, app] : state.apps) check_app(state, app, faults);
  for (const RetiredApps::Shelf& shelf : state.retired.shelves()) {
    if (shelf.block->sealed_at() > blocks_checked_until) check_block(state, *shelf.block, faults);
  }
  for (const auto& [id, pod] : state.pods) check_pod(pod, faults);
  for (const auto& [id, shape] : state.shapes) {
    if (shape.live_pods == 0) faults.push_back(fmt::format("shape {} has no pods", index_of(id)));
    if (has_negative(shape.spec->request))
      faults.push_back(fmt::format("shape {} has a negative request", index_of(id)));
  }
  check_holders(state, faults);
  check_groups(state, faults);
  check_meters(state, faults);
  check_samples(state, faults);
  check_totals(state, faults);
  check_releases(state, faults);
  // Pods, nodes and shapes are visited in no fixed order.
  std::ranges::sort(faults);
  return faults;
}

}  // namespace rota
