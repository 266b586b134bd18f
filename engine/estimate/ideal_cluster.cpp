#include "engine/estimate/ideal_cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/objects/pod_metadata.h"

namespace rota {
namespace {

constexpr int kExactMoments = 2000;

Time rounded_down(Time end, Duration length) {
  const auto step = static_cast<Duration::rep>(std::bit_floor(static_cast<std::uint64_t>(length.count() / 128 + 1)));
  return end - end.time_since_epoch() % Duration(step);
}

std::optional<Time> likely_end(const Pod& pod, Time bound, Time now) {
  const RunTime& time = pod.spec.run_time;
  if (pod.is_foreign() || pod.spec.placeholder || !time.has_prediction()) return std::nullopt;
  Time end = bound + time.prediction;
  if (end <= now && time.has_limit()) return std::max(bound + time.limit, now);
  while (end <= now) end += end - bound;
  return end;
}

PodObject object_of(const Pod& pod, PodPhase phase) {
  return {.meta = {.uid = pod.spec.uid}, .node_name = pod.node != nullptr ? pod.node->name() : "", .phase = phase};
}

// The API server would take it from the PriorityClass that the placeholder shares with its gang's first pod.
void give_gangs_priority(PodObject& placeholder, const State& state) {
  const App* app = state.find_app(stated_app_id(placeholder.meta));
  if (app == nullptr || app->pods.empty()) return;
  const PodShape& first = app->pods.begin()->second->needs();
  if (first.priority == placeholder.shape->priority && first.may_preempt == placeholder.shape->may_preempt) return;
  PodShape shape = *placeholder.shape;
  shape.priority = first.priority;
  shape.may_preempt = first.may_preempt;
  placeholder.shape = Shared(std::move(shape));
}

}  // namespace

void IdealCluster::start(const State& state, Time now) {
  state_ = &state;
  outset_ = now_ = now;
  for (const Pod* pod : state.pods_in_log_order()) {
    if (pod->state == PodState::Terminating) {
      if (!pod->overdue) remove(*pod);
    } else if (is_holding(pod->state)) {
      // Even one that still waits for its volumes or claims, of which nothing is known here.
      run(*pod, pod->state == PodState::Allocated ? now : pod->bound.value_or(now));
    }
  }
}

std::vector<Input> IdealCluster::take_inputs(Time now) {
  now_ = now;
  if (next_end() && *next_end() <= now && ++moments_with_ends_ == kExactMoments) {
    for (const auto& [id, pod] : state_->pods) {
      if (pod.bound && is_holding(pod.state) && ends_.contains(id)) plan_end(pod, *pod.bound);
    }
  }
  for (const PodId id : ends_.take_due(now)) {
    const Pod* pod = state_->find_pod(id);
    if (pod == nullptr || !is_holding(pod->state)) continue;
    inputs_.emplace_back(Observed{object_of(*pod, PodPhase::Succeeded)});
  }
  return std::exchange(inputs_, {});
}

void IdealCluster::perform(std::vector<Effect> effects) {
  for (const Effect& effect : effects) {
    if (effect.ticket == 0) continue;
    const auto* deletion = std::get_if<DeletePod>(&effect.action);
    const Pod* doomed = deletion != nullptr ? state_->find_pod(deletion->pod.uid) : nullptr;
    // An overdue pod stays, and there are no claims to change. An answer would only have the loop ask again and again.
    if ((doomed != nullptr && doomed->overdue) || std::holds_alternative<WriteClaim>(effect.action)) continue;
    inputs_.emplace_back(Answered{effect.ticket});
    if (doomed != nullptr) remove(*doomed);
    if (const auto* bind = std::get_if<BindPod>(&effect.action)) run(*state_->find_pod(bind->pod.uid), now_);
    if (const auto* creation = std::get_if<CreatePod>(&effect.action)) create(*creation);
  }
}

void IdealCluster::run(const Pod& pod, Time bound) {
  if (pod.state != PodState::Running) inputs_.emplace_back(Observed{object_of(pod, PodPhase::Running)});
  plan_end(pod, bound);
}

void IdealCluster::plan_end(const Pod& pod, Time bound) {
  std::optional<Time> end = likely_end(pod, bound, outset_);
  if (end && moments_with_ends_ >= kExactMoments) end = rounded_down(*end, *end - bound);
  ends_.set(pod.id, end);
}

void IdealCluster::remove(const Pod& pod) {
  ends_.set(pod.id, std::nullopt);
  inputs_.emplace_back(Observed{object_of(pod, PodPhase::Pending), /*gone=*/true});
}

void IdealCluster::create(const CreatePod& creation) {
  Object object = decoder_.decode(Kind::Pod, creation.manifest);
  auto& placeholder = std::get<PodObject>(object);
  placeholder.meta.uid = fmt::format("forecast-{}", ++created_);
  placeholder.meta.created = now_;
  give_gangs_priority(placeholder, *state_);
  inputs_.emplace_back(Observed{std::move(object)});
}

}  // namespace rota
