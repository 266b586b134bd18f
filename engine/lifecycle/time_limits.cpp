#include "engine/lifecycle/time_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/pod_metadata.h"

namespace rota {
namespace {

// Zero is none.
Duration shorter(Duration one, Duration other) {
  return one == Duration::zero() || (other != Duration::zero() && other < one) ? other : one;
}

// `own` has what the pod states.
TimeGrant under_limits_of(const Queue& leaf, const RunTime& own, const std::vector<Owner>& owners) {
  TimeGrant grant{own};
  const QueuePolicy& policy = leaf.policy();
  const Duration of_queue = shorter(policy.time_default, policy.time_max);
  if (of_queue == Duration::zero() || std::ranges::count(owners, "DaemonSet", &Owner::kind) > 0) return grant;
  if (!own.stated) {
    grant.run_time.limit = of_queue;
    grant.run_time.enforced = true;
  } else if (shorter(own.limit, policy.time_max) < own.limit) {
    grant.refusal = fmt::format("the pod states {}, but the maximum of {} is {}", format_duration(own.limit),
                                leaf.path(), format_duration(policy.time_max));
  }
  return grant;
}

void predict(RunTime& time, const State& state, const Samples::Key& key, Time now) {
  if (!time.is_endless()) time.prediction = shorter(state.samples.mean(key, now), time.limit);
}

}  // namespace

TimeGrant grant_anew(const State& state, const Pod& pod, const Queue& leaf) {
  const RunTime& present = pod.spec.run_time;
  const RunTime own = present.stated ? present : RunTime{.restarts_always = present.restarts_always};
  TimeGrant grant = under_limits_of(leaf, own, *pod.spec.owners);
  predict(grant.run_time, state, {leaf.path(), pod.spec.name_space, pod.app->spec->user}, state.time);
  return grant;
}

void reset_run_times(Journal& journal, const App& app) {
  std::vector<RunTimeReset> resets;
  bool differs = false;
  for (const auto& [id, pod] : app.pods) {
    if (pod->spec.placeholder) continue;
    resets.push_back({id, grant_anew(journal.state(), *pod, *app.queue).run_time});
    differs = differs || resets.back().run_time.limit != pod->spec.run_time.limit;
  }
  if (!differs) return;
  for (RunTimeReset& reset : resets) journal.record(reset);
}

TimeLimits::TimeLimits(Journal& journal, Transitions& transitions, bool observing)
    : journal_(journal), transitions_(transitions), observing_(observing) {
  for (const auto& [id, pod] : journal.state().pods) ends_.set(id, end_of(pod));
}

TimeGrant TimeLimits::grant(const App& app, const PodObject& object) const {
  const StatedLimit stated = stated_limit(object);
  const RunTime own{.limit = stated.limit,
                    .restarts_always = object.restarts_always,
                    .enforced = stated.enforced,
                    .stated = stated.limit > Duration::zero()};
  TimeGrant grant = app.queue != nullptr ? under_limits_of(*app.queue, own, *object.meta.owners) : TimeGrant{own};
  predict(grant.run_time, journal_.state(), {app.queue_path, object.meta.name_space, app.spec->user}, journal_.now());
  return grant;
}

void TimeLimits::follow(const Pod& pod, const PodObject& object, bool may_warn) {
  if (pod.is_foreign() || pod.spec.placeholder || pod.state >= PodState::Terminating) return;
  const StatedLimit own = stated_limit(object);
  if (!own.warning.empty() && std::exchange(warnings_[pod.id], own.warning) != own.warning && may_warn) {
    post_warning(journal_, pod, "InvalidTimeLimit", "Scheduling", own.warning);
  }
  const RunTime& present = pod.spec.run_time;
  const Duration limit = shorter(present.limit, own.limit);
  // A restore of the cluster can take away the deadline by which the kubelet was to end it.
  const bool enforced = own.enforced || own.limit != limit;
  if (limit == present.limit && (!present.has_limit() || present.enforced || !enforced)) return;
  journal_.record(LimitLowered{pod.id,
                               {.limit = limit,
                                .prediction = shorter(present.prediction, limit),
                                .restarts_always = present.restarts_always,
                                .enforced = enforced,
                                .stated = true}});
}

std::optional<Time> TimeLimits::end_of(const Pod& pod) const {
  const bool runs = pod.state == PodState::Bound || pod.state == PodState::Running;
  if (observing_ || !runs || !pod.spec.run_time.enforced || !pod.bound) return std::nullopt;
  return *pod.bound + pod.spec.run_time.limit;
}

void TimeLimits::end_if_due(const Pod& pod) {
  const std::optional<Time> end = end_of(pod);
  if (!end || *end > journal_.now()) return;
  post_warning(journal_, pod, "TimeLimit", "Deleting",
               "Deleted, since it has reached its time limit of " + format_duration(pod.spec.run_time.limit));
  transitions_.doom(pod, {.cause = Cause::TimeLimit});
}

void TimeLimits::fire() {
  for (const PodId id : ends_.take_due(journal_.now())) end_if_due(journal_.state().pods.at(id));
}

void TimeLimits::pod_changed(const Pod& pod, const PodBefore& /*before*/) {
  if (pod.spec.run_time.has_limit()) ends_.set(pod.id, end_of(pod));
  if (!warnings_.empty() && !is_live(pod.state)) warnings_.erase(pod.id);
}

}  // namespace rota
