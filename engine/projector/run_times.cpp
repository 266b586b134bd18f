#include "engine/projector/run_times.h"

#include <algorithm>

#include "engine/model/check.h"

namespace rota::run_times {
namespace {

// Added to any time of a log, it cannot overflow.
constexpr Duration kLongestRunTime{std::int64_t{1} << 52};

void check(const Pod& pod, const RunTime& time) {
  const bool in_range = time.limit >= Duration::zero() && time.limit <= kLongestRunTime &&
                        time.prediction >= Duration::zero() && time.prediction <= kLongestRunTime;
  const bool agrees = time.has_limit() ? time.has_prediction() && time.prediction <= time.limit : !time.enforced;
  ROTA_CHECK(in_range && agrees, "pod " + qualified_name(pod.spec) + " has an impossible limit or prediction");
}

// None is longer than any.
Duration longer(Duration one, Duration other) {
  return one == Duration::zero() || other == Duration::zero() ? Duration::zero() : std::max(one, other);
}

}  // namespace

void stretch(std::optional<RunTime>& gang, const RunTime& member) {
  if (!gang) gang = {.limit = member.limit, .prediction = member.prediction};
  gang->limit = longer(gang->limit, member.limit);
  gang->prediction = longer(gang->prediction, member.prediction);
  if (member.is_endless()) gang->restarts_always = true;
}

void note_arrival(Pod& pod) {
  check(pod, pod.spec.run_time);
  App& app = *pod.app;
  if (pod.spec.placeholder || !app.spec->gang) return;
  if (app.real.live() == 1) app.gang.run_time.reset();
  stretch(app.gang.run_time, pod.spec.run_time);
}

void lower(Pod& pod, const RunTime& lowered) {
  check(pod, lowered);
  const RunTime& present = pod.spec.run_time;
  const bool is_lower = lowered.has_limit() && (!present.has_limit() || lowered.limit < present.limit);
  const bool is_taken_over = lowered.limit == present.limit && lowered.enforced && !present.enforced;
  ROTA_CHECK(pod.app != nullptr && !pod.spec.placeholder && (is_lower || is_taken_over),
             "the limit of pod " + qualified_name(pod.spec) + " cannot be lowered so");
  pod.spec.run_time = lowered;
  App& app = *pod.app;
  // Only placeholders read the gang's, so the walk is spared once they are done with.
  if (!app.spec->gang || (app.gang.phase != GangPhase::Gathering && app.placeholders.live() == 0)) return;
  app.gang.run_time.reset();
  for (const auto& [id, member] : app.pods) {
    if (!member->spec.placeholder) stretch(app.gang.run_time, member->spec.run_time);
  }
}

void reset(Pod& pod, const RunTime& anew) {
  check(pod, anew);
  ROTA_CHECK(pod.state == PodState::Pending && !pod.spec.placeholder,
             "the run time of pod " + qualified_name(pod.spec) + " cannot be reset");
  pod.spec.run_time = anew;
  App& app = *pod.app;
  if (!app.spec->gang) return;
  const auto is_real = [](const auto& entry) { return !entry.second->spec.placeholder; };
  if (std::ranges::find_if(app.pods, is_real)->first == pod.id) app.gang.run_time.reset();
  stretch(app.gang.run_time, anew);
}

void note_end(State& state, const Pod& pod, const PodMoved& move) {
  const bool timed_out = move.to == PodState::Deleted && pod.is_over_its_limit();
  const bool ran_out = move.to == PodState::Succeeded || move.to == PodState::Failed;
  if (pod.spec.placeholder || !pod.bound || !(timed_out || ran_out)) return;
  Time end = state.time;
  if (move.late) {
    // An end that nobody saw, and that the cluster did not time, could lie anywhere in the outage.
    if (!move.cluster_time && !timed_out) return;
    end = std::min(end, move.cluster_time.value_or(*pod.bound + pod.spec.run_time.limit));
    if (end < *pod.bound) return;  // Then its bind was not timed either.
  }
  const Duration length = std::max(std::chrono::floor<std::chrono::seconds>(end - *pod.bound), std::chrono::seconds(1));
  state.samples.add({pod.app->queue_path, pod.spec.name_space, pod.app->spec->user}, {pod.app_id, length, state.time});
}

}  // namespace rota::run_times
