#include "replay/audit/transition.h"

#include <algorithm>

#include "engine/model/check.h"
#include "engine/model/overloaded.h"
#include "engine/projector/all_apps.h"
#include "replay/views/discretion.h"
#include "replay/views/pod_ends.h"
#include "replay/views/waiting_since.h"

namespace rota::audit {
namespace {

std::optional<Transition> pod_transition(const State& state, const PodMoved& move) {
  const Pod* const pod = state.find_pod(move.pod);
  ROTA_CHECK(pod != nullptr, "an event moves a pod that does not exist");
  if (pod->is_foreign()) return std::nullopt;
  const Node* const node = move.node != NodeId::None ? state.find_node(move.node) : pod->node;
  return Transition{.subject = subject_in(state, pod->app_id, &pod->spec),
                    .from = name_of(pod->state),
                    .to = name_of(move.to),
                    .reason = describe_move(move),
                    .node = node != nullptr ? std::string_view(node->name()) : std::string_view(),
                    .pod = pod,
                    .move = &move,
                    .preemption = pod->is_victim() ? pod->doom : Shared<Doom>(),
                    .group = pod->group};
}

Subject subject_of_pod(const State& state, PodId id) {
  const Pod* const pod = state.find_pod(id);
  return pod != nullptr ? subject_in(state, pod->app_id, &pod->spec) : Subject{};
}

bool fit_pod_to_scope(Transition& transition, const State& state, const App& app, const Scope& scope) {
  Subject& subject = transition.subject;
  if (!scope.sees(app, *subject.pod)) return false;
  const Discretion discretion(scope, app);
  // A pod's own label has the id of its application, whoever owns that.
  if (!scope.sees(app)) subject.user = {};
  subject.queue = discretion.queue(subject.queue);
  if (transition.move != nullptr) transition.reason = describe_move(discretion.cleaned(*transition.move));
  const Pod* const preemptor = state.find_pod(transition.preemption->beneficiary);
  if (preemptor == nullptr || !scope.sees(*preemptor))
    transition.preemption = discretion.cleaned(transition.preemption);
  return true;
}

}  // namespace

Subject subject_in(const State& state, AppId app, const PodSpec* pod) {
  const std::optional<AppBrief> brief = find_brief(state, app);
  if (!brief) return {.pod = pod};
  return {app, brief->name, brief->queue_path, brief->user, pod};
}

Subject subject_of(const State& state, Seq seq, const Event& event) {
  return std::visit(
      Overloaded{
          [&](const AppSubmitted& each) { return Subject{AppId{seq}, each.spec->id, each.queue, each.spec->user}; },
          [&](const PodAdded& each) { return subject_in(state, each.app, &each.spec); },
          [](const ForeignPodAdded& each) { return Subject{.pod = &each.spec}; },
          [&](const OneOf<AppMoved, AppRegrouped, WaitingSet, GangMoved, GangBroken, GangDeadlineSet,
                          PlaceholderOrdered> auto& each) { return subject_in(state, each.app, nullptr); },
          [&](const OneOf<CommandGiven, CommandLapsed> auto& each) {
            return each.app == AppId::None ? Subject{.queue = each.queue} : subject_in(state, each.app, nullptr);
          },
          [&](const OneOf<PodUpdated, LimitLowered, RunTimeReset, PodOverdue, PodMoved, PodDoomed, ReservationSet,
                          VolumePlanSet, PodForgotten, PodJoined, PodPicked, DevicePlanSet> auto& each) {
            return subject_of_pod(state, each.pod);
          },
          [&](const ClaimReleaseOrdered& each) { return subject_of_pod(state, each.release->pod); },
          [&](const ClaimReleased& each) {
            const auto release = std::ranges::lower_bound(state.claim_releases, each.release, {}, &ClaimRelease::id);
            return release != state.claim_releases.end() ? subject_of_pod(state, release->pod) : Subject{};
          },
          [&](const GroupEvent auto& each) {
            const PodGroup* const group = state.find_group(each.group);
            return group != nullptr ? subject_in(state, group->app, nullptr) : Subject{};
          },
          [&](const AppPlaced& each) {
            Subject subject = subject_in(state, each.app, nullptr);
            subject.queue = each.queue;
            return subject;
          },
          [](const BudgetMarked& each) { return Subject{.queue = each.queue, .user = each.user}; },
          [&](const HolderSet& each) {
            const Queue* const leaf = state.find_queue(each.queue);
            const Holder& holder = *(each.holder || leaf == nullptr ? each.holder : leaf->holder);
            const Pod* const pod = state.find_pod(holder.pod);
            return subject_in(state, holder.app, pod != nullptr ? &pod->spec : nullptr);
          },
          [](const OneOf<SchedulerAttached, Gap, Away, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved,
                         QuotaDeadlineSet, NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, GroupDefined> auto&) {
            return Subject{};
          },
      },
      event);
}

std::optional<Transition> transition_of(const State& state, Seq seq, const Event& event) {
  using Result = std::optional<Transition>;
  const auto birth = [&](std::string_view to, std::string_view reason) -> Result {
    return Transition{subject_of(state, seq, event), {}, to, std::string(reason)};
  };
  return std::visit(
      Overloaded{
          [&](const PodMoved& move) { return pod_transition(state, move); },
          [&](const AppMoved& move) -> Result {
            const std::optional<AppBrief> app = find_brief(state, move.app);
            ROTA_CHECK(app, "an event moves an application that does not exist");
            return Transition{subject_in(state, move.app, nullptr), name_of(app->state), name_of(move.to), move.reason};
          },
          [&](const PodAdded& added) {
            Result first = birth(name_of(PodState::Pending), reason_for(added));
            if (const Time since = waiting_since(added.spec, state.time, added.returns); since != state.time)
              first->waiting_since = since;
            first->group = state.find_group(added.group);
            return first;
          },
          [&](const AppSubmitted& added) { return birth(name_of(AppState::New), reason_for(added)); },
          [](const OneOf<SchedulerAttached, Gap, Away, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved,
                         QuotaDeadlineSet, NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, AppRegrouped,
                         ForeignPodAdded, PodUpdated, PodForgotten, PodDoomed, ReservationSet, VolumePlanSet,
                         WaitingSet, GangMoved, GangBroken, GangDeadlineSet, PlaceholderOrdered, LimitLowered,
                         PodOverdue, HolderSet, CommandGiven, CommandLapsed, RunTimeReset, GroupDefined, GroupTermsSet,
                         GroupRemoved, PodJoined, PodPicked, RoomHoldSet, BindsWithheld, GroupClockSet, AppPlaced,
                         DevicePlanSet, ClaimReleaseOrdered, ClaimReleased, BudgetMarked> auto&) -> Result {
            return std::nullopt;
          },
      },
      event);
}

bool fit_to_scope(Transition& transition, const State& state, const Event& event, const Scope& scope) {
  if (scope.is_everything()) return true;
  if (const auto* submitted = std::get_if<AppSubmitted>(&event)) {
    return scope.owns(*submitted->spec) || scope.covers(submitted->queue);
  }
  const std::optional<AppBrief> app = find_brief(state, transition.subject.instance);
  if (!app) return false;
  if (transition.subject.pod != nullptr)
    return app->whole != nullptr && fit_pod_to_scope(transition, state, *app->whole, scope);
  if (app->whole != nullptr)
    transition.reason = Discretion(scope, *app->whole).cleaned(std::get<AppMoved>(event)).reason;
  return scope.sees(*app);
}

std::string_view reason_for(const AppSubmitted& submitted) {
  return submitted.spec->gang ? "submitted as a gang" : "submitted";
}

std::string_view reason_for(const PodAdded& added) {
  if (added.returns) return "taken in again, since its node is back";
  return added.spec.placeholder ? "taken in as a placeholder" : "taken in";
}

}  // namespace rota::audit
