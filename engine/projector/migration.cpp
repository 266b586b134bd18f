#include "engine/projector/migration.h"

#include <algorithm>
#include <array>

#include "engine/projector/books.h"
#include "engine/projector/run_times.h"

// A step sees records alone: no link, sum or index of the state is set yet. A field that its base lacks is zero. A
// base is migrated each time it is read, so a released step never changes what it gives.

namespace rota {
namespace {

// Those of the cluster, and of each queue that the pod's application is under.
std::vector<Totals*> totals_over(State& state, const Pod& pod) {
  std::vector<Totals*> totals{&state.totals};
  const App& app = books::existing(state.apps, pod.app_id, "application");
  for (std::string_view path = app.queue_path; !path.empty(); path = parent_path(path)) {
    totals.push_back(&books::existing_queue(state, path).totals);
  }
  return totals;
}

// Fold 0 released a Lost pod again after it had returned, and did not note which pods had. So the releases are counted
// anew, as the pods ever allocated less the live ones. One that has returned is then released when it ends.
void release_each_pod_once(State& state) {
  state.totals.pods_released = state.totals.pods_allocated;
  for (auto& [path, queue] : state.queues) queue.totals.pods_released = queue.totals.pods_allocated;
  for (const Pod* each : state.pods_in_log_order()) {
    Pod& pod = state.pods.at(each->id);
    if (pod.is_foreign() || pod.spec.placeholder) continue;
    pod.ever_preempted = pod.is_victim();
    if (!is_live(pod.state) || !pod.ever_allocated) continue;
    const std::vector<Totals*> over = totals_over(state, pod);
    // A queue that has more live pods than it ever allocated got one back that another queue had lost.
    pod.returned = std::ranges::any_of(over, [](const Totals* totals) { return totals->pods_released <= 0; });
    if (pod.returned) continue;
    for (Totals* totals : over) --totals->pods_released;
  }
}

// Fold 0 noted neither a pod's bind, which closely follows its allocation, nor its run time, nor when it began to
// terminate.
void start_the_clocks(State& state) {
  for (auto& [id, pod] : state.pods) {
    pod.spec.run_time.restarts_always = pod.spec.always_recreated;
    if (pod.state > PodState::Allocated && (pod.ever_allocated || pod.is_foreign())) pod.bound = pod.allocated;
    if (pod.state == PodState::Terminating) pod.terminating_since = state.time;
    if (pod.is_foreign() || pod.spec.placeholder || !is_live(pod.state)) continue;
    App& app = books::existing(state.apps, pod.app_id, "application");
    if (app.spec->gang) run_times::stretch(app.gang.run_time, pod.spec.run_time);
  }
}

void from_fold_0(State& state) {
  release_each_pod_once(state);
  start_the_clocks(state);
}

// Fold 1 kept every finished application whole. They retire over the next frames.
void from_fold_1(State& /*state*/) {}

// Fold 2 noted neither for whom pods were preempted, nor which were executors. Its applications go without.
void from_fold_2(State& /*state*/) {}

// Step N leads from fold N to fold N + 1.
constexpr std::array kMigrationSteps{&from_fold_0, &from_fold_1, &from_fold_2};
static_assert(kMigrationSteps.size() == kFold, "each fold needs a step that migrates the base of the one before");

}  // namespace

void migrate(State& state, int fold) {
  for (; fold < kFold; ++fold) {
    kMigrationSteps.at(static_cast<std::size_t>(fold))(state);
    state.migrated_at = state.seq;
  }
}

}  // namespace rota
