#include "engine/projector/apply.h"

#include <algorithm>

#include "engine/model/check.h"
#include "engine/projector/folds.h"
#include "engine/projector/metering.h"
#include "engine/projector/retirement.h"

namespace rota {
namespace {

void extend_history(State& state) {
  const Duration interval = state.scheduler.history_interval;
  ROTA_CHECK(interval > Duration::zero(), "the history interval is not positive");
  const HistoryRow row{.start = state.time - state.time.time_since_epoch() % interval,
                       .running_apps = state.running_apps(),
                       .running_pods = state.real_pods.holding(),
                       .cumulative_pods = state.totals.pods_allocated};
  std::vector<HistoryRow>& history = state.history;
  const HistoryRow last = history.empty() ? HistoryRow() : history.back();
  if (last.running_apps == row.running_apps && last.running_pods == row.running_pods &&
      last.cumulative_pods == row.cumulative_pods) {
    return;
  }
  while (!history.empty() && history.back().start >= row.start) history.pop_back();
  history.push_back(row);
  // One row more than is shown, for the values with which the oldest interval began.
  if (history.size() > kHistoryLength + 1) history.erase(history.begin());
}

}  // namespace

void apply(State& state, const Frame& frame) {
  ROTA_CHECK(!frame.events.empty(), "a frame is empty");
  ROTA_CHECK(frame.first_seq == state.seq + 1 || std::holds_alternative<Gap>(frame.events.front()),
             "frame " + std::to_string(frame.first_seq) + " does not follow event " + std::to_string(state.seq));
  begin_frame(state, frame.first_seq, frame.time);
  for (const Event& event : frame.events) apply(state, event);
  end_frame(state, frame.pod_watch_version);
}

void begin_frame(State& state, Seq first_seq, Time time) {
  ROTA_CHECK(first_seq > state.seq, "sequence number " + std::to_string(first_seq) + " is used twice");
  ROTA_CHECK(time >= state.time, "time goes back at event " + std::to_string(first_seq));
  if (state.seq == 0) state.first_time = time;
  state.seq = first_seq - 1;
  const auto day_of = [](Time each) { return std::chrono::floor<std::chrono::days>(each); };
  const bool sweeps_meters = state.meters && day_of(time) != day_of(state.time);
  state.time = time;
  if (sweeps_meters) metering::sweep(state);
}

void apply(State& state, const Event& event) {
  ++state.seq;
  std::visit([&state](const auto& typed) { folds::fold(state, typed); }, event);
}

void end_frame(State& state, std::string_view pod_watch_version) {
  state.pod_watch_version = pod_watch_version;
  state.forgotten_lost_pod.reset();
  state.samples.forget_old(state.time);
  retirement::retire_due(state);
  extend_history(state);
}

Time billed_until(const Pod& pod, const PodMoved& move, Time now) {
  if (!move.late || !move.cluster_time) return now;
  ROTA_CHECK(pod.accrued_until <= now, "pod " + qualified_name(pod.spec) + " has usage in the future");
  return std::clamp(*move.cluster_time, pod.accrued_until, now);
}

UsageKind usage_kind(const Pod& pod) {
  if (pod.is_victim()) return UsageKind::Preempted;
  return pod.spec.placeholder ? UsageKind::Placeholder : UsageKind::Work;
}

}  // namespace rota
