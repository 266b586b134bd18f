#include "engine/schedule/wait_causes.h"

#include <fmt/core.h>

#include <set>

#include "engine/planner/free_room.h"
#include "engine/planner/spent_models.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"
#include "engine/queues/group.h"
#include "engine/queues/obstacles.h"
#include "engine/schedule/group_causes.h"

namespace rota {
namespace {

// Nodes and members that are read.
constexpr std::size_t kStepsPerBatch = 200'000;
// While only pods come and go, the causes seldom change.
constexpr Duration kDiagnosisLife = std::chrono::seconds(1);
constexpr std::size_t kMostDiagnosesKept = 256;
constexpr const char* kAwaitsVictims = "waiting for preempted pods to terminate";

using Demand = Finding::Demand;

Shared<PodNote> note_on(const Diagnosis& diagnosis) {
  const bool lacks_node = diagnosis.reason == WaitReason::NoNodeFits;
  const std::string_view reason = diagnosis.reason == WaitReason::Unsupported ? kErrorReason
                                  : diagnosis.reason == WaitReason::Device    ? kSkippedReason
                                                                              : kUnschedulableReason;
  return make_note(reason, diagnosis.message, diagnosis.causes, lacks_node ? "PodUnschedulable" : "FailedScheduling",
                   !lacks_node);
}

Finding awaiting_victims() {
  Finding finding = finding_of({.reason = WaitReason::Preempting, .detail = kAwaitsVictims}, /*is_own=*/true);
  finding.demand = Demand::All;
  finding.note = make_note(kUnschedulableReason, kAwaitsVictims, kAwaitsVictims, "PodUnschedulable");
  finding.overflow = make_note(kSkippedReason, kAwaitsVictims, kAwaitsVictims);
  return finding;
}

// `of_misfit` is about a member that fits nowhere even alone, if one is known.
Finding lacking_nodes(const Group& gang, WaitReason reason, const Diagnosis* of_misfit) {
  std::string message = fmt::format("the nodes have no room for all {} members of its gang at once ({})",
                                    gang.members().size(), format_resources(gang.request()));
  std::string causes = "gang lacks nodes";
  if (of_misfit != nullptr) {
    message = gang.members().size() == 1 ? of_misfit->message : message + "; for one of them, " + of_misfit->message;
    causes += of_misfit->causes;
  }
  return {.obstacle = {.reason = reason, .detail = message},
          .causes = causes,
          .demand = Demand::AllWithinQuota,
          .request = gang.request(),
          .note = make_note(kUnschedulableReason, message, causes, "PodUnschedulable"),
          .overflow = make_note(kSkippedReason, message, causes)};
}

// By what no further node would mend.
Finding held_up_by(const Pod& member, const Diagnosis& diagnosis) {
  const std::string message = fmt::format("its member {} waits: {}", member.spec.name, diagnosis.message);
  Finding finding = finding_of({.reason = diagnosis.reason, .detail = message}, /*is_own=*/true);
  finding.overflow = make_note(kSkippedReason, message, member.spec.name + diagnosis.causes);
  return finding;
}

Obstacle back_off_of(const Pod& pod) {
  return {.reason = pod.cause == Cause::VolumeBindFailed ? WaitReason::Volume
                    : pod.cause == Cause::ClaimFailed    ? WaitReason::Device
                                                         : WaitReason::BindRefused,
          .detail = describe(pod.cause, *pod.detail)};
}

Finding of_suspension(const Suspension& suspension) {
  const std::string message = describe(suspension);
  Finding finding =
      finding_of(suspension.queue != nullptr
                     ? Obstacle{.reason = WaitReason::Paused, .queue = suspension.queue->path(), .detail = message}
                     : Obstacle{.reason = WaitReason::Held, .detail = message},
                 /*is_own=*/true);
  finding.overflow = make_note(kSkippedReason, message, message);
  return finding;
}

std::optional<Finding> of_budget(const Pod& pod) {
  const std::optional<BudgetHold> hold = find_budget_hold(pod);
  if (!hold) return std::nullopt;
  Finding finding = finding_of(obstacle_of(*hold), /*is_own=*/true);
  finding.overflow = make_note(kSkippedReason, finding.obstacle.detail, finding.causes);
  return finding;
}

}  // namespace

Shared<PodNote> note_on_limit(const State& state, const App& app, const Obstacle& limit, const Resources& request,
                              bool behind_others) {
  const char* addition = behind_others ? ", and pods ahead of it wait for the rest" : "";
  return make_note(kSkippedReason, explain_obstacle(state, app, limit, request) + addition, causes_of(limit),
                   "Informational");
}

void WaitCauses::begin() {
  gangs_.clear();
  topology_.begin();
  steps_ = 0;
  recheck_.reset();
}

bool WaitCauses::has_time() const { return steps_ < kStepsPerBatch; }

std::optional<Finding> WaitCauses::find(const Ask& ask) {
  const Pod& pod = ask.head();
  if (const std::optional<Suspension> suspension = suspension_of(*pod.app); suspension && ask.hold != Hold::Doomed) {
    return of_suspension(*suspension);
  }
  switch (ask.hold) {
    case Hold::None:
    case Hold::Holder:
    case Hold::Preempting:
      return of_pods(ask);
    case Hold::Gang:
    case Hold::ForGang:
    case Hold::ForGroup: {
      // All wait for one reason, but only those that go together call for nodes.
      const GangId gang = ask.hold == Hold::ForGang ? GangId{static_cast<Seq>(pod.app_id)} : ask.gang;
      auto known = gangs_.find(gang);
      if (known == gangs_.end()) known = gangs_.emplace(gang, of_gang(gang, pod)).first;
      Finding finding = known->second;
      if (ask.hold != Hold::Gang) finding.demand = Demand::None;
      return finding;
    }
    case Hold::ForPlaceholder:
      return finding_of({.reason = WaitReason::Gang, .detail = "its placeholder is being deleted"}, /*is_own=*/true);
    case Hold::BackingOff:
      return finding_of(back_off_of(pod), /*is_own=*/true);
    case Hold::Doomed:
      break;
  }
  return std::nullopt;
}

std::optional<Finding> WaitCauses::of_limit(const Pod& pod, const Resources& request) const {
  std::optional<Obstacle> limit = decisions_.settled.find_obstacle(pod, request);
  if (!limit) return std::nullopt;
  Finding finding = finding_of(std::move(*limit));
  finding.overflow = note_on_limit(decisions_.state, *pod.app, finding.obstacle, request, false);
  return finding;
}

// A model without headroom only rules out its devices. So it is to blame if there would be a node but for that.
std::optional<Finding> WaitCauses::of_limit_on_devices(const Group& group) {
  Placer& placer = decisions_.placer;
  const auto is_bounded = [&placer](const Pod* pod) { return !placer.device_allowance(*pod).empty(); };
  if (std::ranges::none_of(group.members(), is_bounded)) return std::nullopt;
  steps_ += decisions_.state.nodes.size();
  const std::optional<Resources> charge = charge_without_quotas(decisions_, group);
  const std::optional<BudgetHold> hold = find_hold_on_models(decisions_, group, charge);
  if (!hold) return charge ? of_limit(group.first(), *charge) : std::nullopt;
  Finding finding = finding_of(obstacle_of(*hold));
  finding.overflow =
      note_on_limit(decisions_.state, group.app(), finding.obstacle, charge.value_or(group.request()), false);
  return finding;
}

Finding WaitCauses::of_pods(const Ask& ask) {
  const Pod& pod = ask.head();
  if (std::optional<Finding> held = ask.is_over_budget ? of_budget(pod) : std::nullopt) return std::move(*held);
  if (ask.hold == Hold::Preempting && pod.reservation == ReservationKind::Preemption) return awaiting_victims();
  std::optional<Finding> found = pod.needs().unsupported.empty() ? of_limit(pod, pod.request()) : std::nullopt;
  // The room that it was denied may have been taken since.
  if (!found && line_.reserved_by(pod) != nullptr && decisions_.placer.find_node(pod, *ask.fit) != nullptr) {
    found = of_reserved(pod, pod.request(), Demand::EachWithinQuota);
  }
  if (const std::optional<Group> alone = found ? std::nullopt : Group::of(pod)) found = of_limit_on_devices(*alone);
  if (found) return std::move(*found);
  const Diagnosed& diagnosed = diagnose(pod, ask.fit);
  const Diagnosis& diagnosis = diagnosed.diagnosis;
  return {.obstacle = {.reason = diagnosis.reason, .detail = diagnosis.message},
          .causes = diagnosis.causes,
          .demand = diagnosis.reason == WaitReason::NoNodeFits ? Demand::EachWithinQuota : Demand::All,
          .request = pod.request(),
          .note = diagnosed.note,
          .suitable_nodes = diagnosis.suitable_nodes,
          .is_own = diagnosis.reason != WaitReason::NoNodeFits};
}

// Unset unless a holder keeps the pod out. Its condition does not name the holder, which may be another team's.
std::optional<Finding> WaitCauses::of_reserved(const Pod& pod, const Resources& request, Demand demand) const {
  const Queue* leaf = line_.reserved_by(pod);
  if (leaf == nullptr || !leaf->holder) return std::nullopt;
  const Holder& holder = *leaf->holder;
  const std::string message = "the room is held for work that is ahead in line, until " + format_time(holder.due);
  const std::string causes = "reserved until " + format_time(std::chrono::floor<std::chrono::minutes>(holder.due));
  Finding finding = finding_of({.reason = WaitReason::Reserved, .queue = leaf->path()});
  finding.overflow = make_note(kSkippedReason, message, causes);
  // Another node would not help behind a strict holder.
  const bool is_barred = leaf == pod.app->queue && leaf->policy().backfill == BackfillOrder::Strict;
  if (!holder.guards_nodes || is_barred) return finding;
  finding.demand = demand;
  finding.request = request;
  finding.note = make_note(kUnschedulableReason, message, causes);
  return finding;
}

Finding WaitCauses::of_gang(GangId gang, const Pod& pod) {
  if (gang == GangId{static_cast<Seq>(pod.app_id)}) return of_placeholders(*pod.app);
  steps_ += pod.group != nullptr ? pod.group->pods.size() : 1;
  const std::optional<Group> members = Group::of(decisions_.state, gang);
  return members ? of_members(*members) : finding_of_waiting_group(*pod.group, decisions_.journal.now());
}

std::optional<Finding> WaitCauses::of_obstacle_to_all(const Group& gang) {
  if (gang.first().reservation == ReservationKind::Preemption) return awaiting_victims();
  std::optional<Finding> found = of_limit(gang.first(), gang.request());
  if (!found) found = of_reserved(gang.first(), gang.request(), Demand::AllWithinQuota);
  return found ? found : of_limit_on_devices(gang);
}

Finding WaitCauses::of_placeholders(const App& app) {
  steps_ += app.pods.size();
  const std::optional<Group> gang = Group::gang_of(app);
  if (!gang) {
    // These steps take moments, which is not worth a write to each pod.
    const char* step = app.gang.phase == GangPhase::Gathering ? "created and bound" : "deleted";
    return finding_of({.reason = WaitReason::Gang, .detail = fmt::format("its gang's placeholders are being {}", step)},
                      /*is_own=*/true);
  }
  if (std::optional<Finding> held = of_budget(gang->first())) return std::move(*held);
  const auto is_unsupported = [](const Pod* member) { return !member->needs().unsupported.empty(); };
  if (asks_for_topology(*gang) || std::ranges::any_of(gang->members(), is_unsupported)) return of_members(*gang);
  return of_obstacle_to_all(*gang).value_or(lacking_nodes(*gang, WaitReason::Gang, nullptr));
}

Finding WaitCauses::of_members(const Group& gang) {
  if (std::optional<Finding> held = of_budget(gang.first())) return std::move(*held);
  if (std::optional<Finding> unsupported = topology_.of_unsupported(gang)) return std::move(*unsupported);
  for (const Pod* member : gang.members()) {
    if (member->retry_at <= decisions_.journal.now()) continue;
    const Obstacle own = back_off_of(*member);
    return held_up_by(*member, {.reason = own.reason, .message = own.detail});
  }
  Placer& placer = decisions_.placer;
  const Diagnosis* of_misfit = nullptr;
  std::set<std::shared_ptr<FitClass>> seen;
  for (const Pod* member : gang.members()) {
    const std::shared_ptr<FitClass> fit = placer.classify(*member);
    const bool has_own_needs = !member->spec.claims->empty() || !member->needs().unsupported.empty() ||
                               !member->needs().devices->problem.empty();
    if ((of_misfit != nullptr && !has_own_needs) || !seen.insert(fit).second ||
        placer.find_node(*member, *fit) != nullptr)
      continue;
    of_misfit = &diagnose(*member, fit).diagnosis;
    if (of_misfit->reason != WaitReason::NoNodeFits) return held_up_by(*member, *of_misfit);
    if (!has_time()) break;
  }
  std::optional<Finding> found = of_obstacle_to_all(gang);
  if (!found) found = topology_.of_lacking_domain(gang, steps_);
  return found ? std::move(*found) : lacking_nodes(gang, WaitReason::NoNodeFits, of_misfit);
}

const WaitCauses::Diagnosed& WaitCauses::diagnose(const Pod& pod, const std::shared_ptr<FitClass>& fit) {
  const Time now = decisions_.journal.now();
  if (const auto old = diagnoses_.find(fit.get()); old != diagnoses_.end()) {
    const Diagnosed& known = old->second;
    if (known.surroundings == surroundings_ && known.occupancy == occupancy_) return known;
    if (known.surroundings == surroundings_ && now < known.time + kDiagnosisLife) {
      recheck_ = earliest(recheck_, known.time + kDiagnosisLife);
      return known;
    }
  }
  if (diagnoses_.size() >= kMostDiagnosesKept) diagnoses_.clear();
  Diagnosis diagnosis = decisions_.placer.diagnose(pod, *fit);
  steps_ += diagnosis.nodes_read;
  Shared<PodNote> note = note_on(diagnosis);
  return diagnoses_[fit.get()] = {fit, std::move(diagnosis), surroundings_, occupancy_, now, std::move(note)};
}

}  // namespace rota
