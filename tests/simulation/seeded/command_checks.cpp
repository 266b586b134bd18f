#include "tests/simulation/seeded/command_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/check.h"
#include "tests/simulation/seeded/commander.h"
#include "tests/simulation/seeded/workload.h"

namespace rota {
namespace {

bool is_admin_of(std::string_view user, std::string_view path) {
  return std::ranges::any_of(
      kAdmins, [&](const Admin& admin) { return admin.user == user && is_in_subtree(path, admin.queue); });
}

bool is_undoing(const CommandGiven& event, const Shared<Directive>& pause_or_hold) {
  return event.kind <= CommandKind::Release && pause_or_hold;
}

void check_right_of_member(const State& state, const CommandGiven& event) {
  const std::string& user = event.directive->user;
  const std::string deed = fmt::format("{} gave the command {}", user, event.directive->reason);
  const App* app = is_about_queue(event.kind) ? nullptr : &state.apps.at(event.app);
  const Shared<Directive>& present = app != nullptr ? app->hold : state.find_queue(event.queue)->pause;
  ROTA_CHECK(!is_undoing(event, present) || present->user != kOperator, deed + ", which undoes an operator's");
  if (is_admin_of(user, app != nullptr ? app->queue_path : event.queue)) {
    ROTA_CHECK(event.kind != CommandKind::Move || is_admin_of(user, event.queue), deed + " without the other end");
    return;
  }
  ROTA_CHECK(app != nullptr && event.kind != CommandKind::Top && event.kind != CommandKind::Move,
             deed + " as no admin");
  ROTA_CHECK(!is_undoing(event, present) || present->user == user, deed + ", which undoes another's");
  for (const auto& [id, pod] : app->pods) {
    const std::string& owner = pod->spec.user.empty() ? app->spec->user : pod->spec.user;
    ROTA_CHECK(pod->spec.placeholder || owner == user, deed + " about another's pod");
  }
}

void check_resting_pod(const Pod& pod, const PodObject& object) {
  const App& app = *pod.app;
  const std::string& name = pod.spec.name;
  ROTA_CHECK(!app.cancellation || static_cast<Seq>(pod.id) > app.cancellation->seq, name + " outlives its cancelling");
  if (pod.state != PodState::Pending) return;
  const auto waiting = std::ranges::find(app.waiting, pod.shape_id, &Waiting::shape);
  ROTA_CHECK(waiting != app.waiting.end(), name + " waits without a reason");
  const Obstacle& obstacle = *waiting->obstacle;
  const Directive* stop = stop_on(app);
  if (stop == nullptr) {
    ROTA_CHECK(obstacle.reason != WaitReason::Held && obstacle.reason != WaitReason::Paused,
               name + " waits for a command that is over");
    return;
  }
  ROTA_CHECK(obstacle.reason == (app.hold ? WaitReason::Held : WaitReason::Paused),
             fmt::format("{} is stopped, but says {}", name, name_of(obstacle.reason)));
  ROTA_CHECK(obstacle.detail.find(stop->user) != std::string::npos && obstacle.detail.ends_with(stop->reason),
             name + " does not say who stopped it, and why");
  ROTA_CHECK(object.condition->reason == "SchedulingSkipped", name + " is stopped, yet asks for a node");
  ROTA_CHECK(pod.reserved_node == nullptr, name + " is stopped, yet reserves a node");
}

}  // namespace

const Directive* stop_on(const App& app) {
  if (app.hold) return &*app.hold;
  const bool has_begun = app.started || app.gang.phase == GangPhase::Complete;
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    if (queue->pause && !(queue->pause->new_only && has_begun)) return &*queue->pause;
  }
  return nullptr;
}

void CommandChecks::see(const Event& event) {
  if (state_.seq == 0) successors_.clear();
  std::visit([this](const auto& each) { this->check(each); }, event);
}

void CommandChecks::require_unstopped(PodId pod, std::string_view deed) const {
  const Pod& found = state_.pods.at(pod);
  const Directive* stop = stop_on(*found.app);
  ROTA_CHECK(stop == nullptr, fmt::format("{} {}, despite the command {}", found.spec.name, deed, stop->reason));
}

void CommandChecks::check(const CommandGiven& event) const {
  if (event.directive->user != kOperator) check_right_of_member(state_, event);
}

void CommandChecks::check(const CommandLapsed& event) const {
  const Shared<Directive>& lapsed =
      event.app == AppId::None ? state_.find_queue(event.queue)->pause : state_.apps.at(event.app).hold;
  ROTA_CHECK(lapsed->until() && *lapsed->until() <= state_.time, "the command " + lapsed->reason + " lapses early");
}

void CommandChecks::check(const PodMoved& event) const {
  if (event.to != PodState::Allocated || event.cause > Cause::TookPlaceholder) return;
  const Pod& pod = state_.pods.at(event.pod);
  const Shared<Directive>& cancellation = pod.app->cancellation;
  ROTA_CHECK(!cancellation || static_cast<Seq>(pod.id) > cancellation->seq,
             pod.spec.name + " is cancelled, and placed");
  if (event.cause == Cause::Scheduled || !successors_.contains(event.pod)) require_unstopped(event.pod, "is allocated");
}

void CommandChecks::check(const PodDoomed& event) {
  const Doom& doom = *event.doom;
  const Pod& pod = state_.pods.at(event.pod);
  if (doom.cause == Cause::TimedOut) require_unstopped(event.pod, "times out");
  if (doom.cause == Cause::Cancelled) {
    ROTA_CHECK(static_cast<Seq>(pod.id) < pod.app->cancellation->seq, pod.spec.name + " is cancelled by nobody");
  }
  if (doom.beneficiary == PodId::None) return;
  require_unstopped(doom.beneficiary, "has " + pod.spec.name + " deleted");
  if (doom.cause == Cause::Replaced) successors_.insert(doom.beneficiary);
}

void CommandChecks::check(const ReservationSet& event) const {
  if (event.node != NodeId::None) require_unstopped(event.pod, "reserves a node");
}

void CommandChecks::check(const HolderSet& event) const {
  if (event.holder) require_unstopped(event.holder->pod, "becomes a holder");
}

void CommandChecks::check(const GangMoved& event) const {
  const App& app = state_.apps.at(event.app);
  const bool times_out = event.to == GangPhase::Ordinary && app.gang.deadline && *app.gang.deadline <= state_.time;
  ROTA_CHECK(!times_out || stop_on(app) == nullptr, app.spec->id + " times out while it is stopped");
}

void CommandChecks::check(const GangDeadlineSet& event) {
  if (event.deadline) clocks_started_[event.app] = state_.seq + 1;
  const App& app = state_.apps.at(event.app);
  const Directive* stop = stop_on(app);
  if (stop == nullptr) return;
  const std::string clock = "the clock of " + app.spec->id;
  if (app.gang.time_left && event.left)
    ROTA_CHECK(*event.left >= *app.gang.time_left, clock + " moves while it stands");
  // Also if the scheduler was down in between.
  if (app.gang.deadline && event.left && std::max(app.move->seq, clocks_started_[app.id]) < stop->seq &&
      !stop->new_only) {
    ROTA_CHECK(*event.left >= *app.gang.deadline - stop->time || *event.left == app.spec->gang->timeout,
               clock + " ran on after the command " + stop->reason);
  }
}

void check_commands_at_rest(World& world) {
  const State& state = world.state();
  for (const auto& [path, queue] : state.queues) {
    ROTA_CHECK(!queue.pause->length, "the pause of " + path + " never lapses");
    ROTA_CHECK(!queue.holder || stop_on(state.apps.at(queue.holder->app)) == nullptr, path + " has a stopped holder");
  }
  for (const auto& [id, app] : state.apps) {
    if (is_finished(app.state)) continue;
    ROTA_CHECK(!app.hold->length, "the hold of " + app.spec->id + " never lapses");
    for (const auto& [pod_id, pod] : app.pods) {
      check_resting_pod(*pod, *world.cluster().find_pod(pod->spec.name_space, pod->spec.name));
    }
  }
}

}  // namespace rota
