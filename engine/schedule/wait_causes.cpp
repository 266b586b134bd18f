#include "engine/schedule/wait_causes.h"

#include <fmt/core.h>

#include "engine/queues/directives.h"
#include "engine/queues/group.h"
#include "engine/queues/obstacles.h"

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
  return make_note(diagnosis.reason == WaitReason::Unsupported ? kErrorReason : kUnschedulableReason, diagnosis.message,
                   diagnosis.causes, lacks_node ? "PodUnschedulable" : "FailedScheduling", !lacks_node);
}

std::string causes_of(const Obstacle& limit) {
  return fmt::format("{} {} {} {} {}", name_of(limit.reason), name_of(limit.scope), limit.queue, limit.resource,
                     limit.detail);
}

Finding finding_of(Obstacle obstacle, bool is_own = false) {
  std::string causes = causes_of(obstacle);
  return {.obstacle = std::move(obstacle), .causes = std::move(causes), .is_own = is_own};
}

Finding awaiting_victims() {
  Finding finding = finding_of({.reason = WaitReason::Preempting, .detail = kAwaitsVictims}, /*is_own=*/true);
  finding.demand = Demand::All;
  finding.note = make_note(kUnschedulableReason, kAwaitsVictims, kAwaitsVictims, "PodUnschedulable");
  finding.overflow = make_note(kSkippedReason, kAwaitsVictims, kAwaitsVictims);
  return finding;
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

}  // namespace

Shared<PodNote> note_on_limit(const State& state, const App& app, const Obstacle& limit, const Resources& request,
                              bool behind_others) {
  const char* addition = behind_others ? ", and pods ahead of it wait for the rest" : "";
  return make_note(kSkippedReason, explain_obstacle(state, app, limit, request) + addition, causes_of(limit),
                   "Informational");
}

void WaitCauses::begin() {
  gangs_.clear();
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
    case Hold::ForGang: {
      // The placeholders and the real pods wait for one reason, but only placeholders call for nodes.
      auto known = gangs_.find(pod.app_id);
      if (known == gangs_.end()) known = gangs_.emplace(pod.app_id, of_gang(*pod.app)).first;
      Finding finding = known->second;
      if (ask.hold == Hold::ForGang) finding.demand = Demand::None;
      return finding;
    }
    case Hold::ForPlaceholder:
      return finding_of({.reason = WaitReason::Gang, .detail = "its placeholder is being deleted"}, /*is_own=*/true);
    case Hold::BackingOff:
      return finding_of({.reason = pod.cause == Cause::VolumeBindFailed ? WaitReason::Volume : WaitReason::BindRefused,
                         .detail = describe(pod.cause, *pod.detail)},
                        /*is_own=*/true);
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

Finding WaitCauses::of_pods(const Ask& ask) {
  const Pod& pod = ask.head();
  if (ask.hold == Hold::Preempting && pod.reservation == ReservationKind::Preemption) return awaiting_victims();
  std::optional<Finding> found = pod.needs().unsupported.empty() ? of_limit(pod, pod.request()) : std::nullopt;
  // The room that it was denied may have been taken since.
  if (!found && line_.reserved_by(pod) != nullptr && decisions_.placer.find_node(pod, *ask.fit) != nullptr) {
    found = of_reserved(pod, pod.request(), Demand::EachWithinQuota);
  }
  if (found) return std::move(*found);
  const Diagnosed& diagnosed = diagnose(ask);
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

Finding WaitCauses::of_gang(const App& app) {
  steps_ += app.pods.size();
  const std::optional<Group> group = Group::gang_of(app);
  if (!group) {
    // These steps take moments, which is not worth a write to each pod.
    const char* step = app.gang.phase == GangPhase::Gathering ? "created and bound" : "deleted";
    return finding_of({.reason = WaitReason::Gang, .detail = fmt::format("its gang's placeholders are being {}", step)},
                      /*is_own=*/true);
  }
  if (group->first().reservation == ReservationKind::Preemption) return awaiting_victims();
  std::optional<Finding> found = of_limit(group->first(), group->request());
  if (!found) found = of_reserved(group->first(), group->request(), Demand::AllWithinQuota);
  if (found) return std::move(*found);
  const std::string message = fmt::format("the nodes have no room for all {} members of its gang at once ({})",
                                          group->members().size(), format_resources(group->request()));
  constexpr const char* kCauses = "gang lacks nodes";
  return {.obstacle = {.reason = WaitReason::Gang, .detail = message},
          .causes = kCauses,
          .demand = Demand::AllWithinQuota,
          .request = group->request(),
          .note = make_note(kUnschedulableReason, message, kCauses, "PodUnschedulable"),
          .overflow = make_note(kSkippedReason, message, kCauses)};
}

const WaitCauses::Diagnosed& WaitCauses::diagnose(const Ask& ask) {
  const Time now = decisions_.journal.now();
  if (const auto old = diagnoses_.find(ask.fit.get()); old != diagnoses_.end()) {
    const Diagnosed& known = old->second;
    if (known.surroundings == surroundings_ && known.occupancy == occupancy_) return known;
    if (known.surroundings == surroundings_ && now < known.time + kDiagnosisLife) {
      recheck_ = earliest(recheck_, known.time + kDiagnosisLife);
      return known;
    }
  }
  if (diagnoses_.size() >= kMostDiagnosesKept) diagnoses_.clear();
  Diagnosis diagnosis = decisions_.placer.diagnose(ask.head(), *ask.fit);
  steps_ += diagnosis.nodes_read;
  Shared<PodNote> note = note_on(diagnosis);
  return diagnoses_[ask.fit.get()] = {ask.fit, std::move(diagnosis), surroundings_, occupancy_, now, std::move(note)};
}

}  // namespace rota
