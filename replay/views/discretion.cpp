#include "replay/views/discretion.h"

#include <algorithm>

namespace rota {

Discretion::Discretion(const Scope& scope, const AppRecord& app)
    : scope_(scope),
      sees_app_(scope.sees(app)),
      sees_every_pod_(scope.sees_every_pod_of(app)),
      leaf_(sees_app_ ? app.queue_path : "") {}

std::string Discretion::detail_of(const PodMoved& move) const {
  switch (move.cause) {
    case Cause::Scheduled: {
      // "passes pod team/w, due at TIME, since it ends in time". Names come first, whatever they hold.
      const std::size_t due = move.detail.rfind(", due at ");
      return due == std::string::npos ? "" : "passes a holder" + move.detail.substr(due);
    }
    case Cause::Preempted:
      return "for other work";
    case Cause::VolumeBindFailed:
    case Cause::ClaimFailed:
      return move.detail.starts_with("the member ") ? about_own_pods(move.detail, "another member lost its place")
                                                    : move.detail;
    case Cause::BindRefused:
    case Cause::NotUnderstood:
      return move.detail;  // About the pod itself.
    case Cause::TimeLimit:
      return sees_app_ || move.to != PodState::Rejected ? move.detail : "it states more than its queue's maximum";
    case Cause::AppRejected:
    case Cause::TimedOut:
    case Cause::Cancelled:
      return sees_app_ ? move.detail : "";
    case Cause::TookPlaceholder:
    case Cause::Adopted:
    case Cause::BoundByOther:
    case Cause::BindConfirmed:
    case Cause::Started:
    case Cause::Ended:
    case Cause::DeletionRequested:
    case Cause::ObjectGone:
    case Cause::NodeRemoved:
    case Cause::ClusterRestored:
    case Cause::Replaced:
    case Cause::Unused:
    case Cause::GivenUp:
      break;
  }
  return about_own_pods(move.detail);
}

PodMoved Discretion::cleaned(PodMoved move) const {
  if (!scope_.is_everything() && !move.detail.empty()) move.detail = detail_of(move);
  return move;
}

AppMoved Discretion::cleaned(AppMoved move) const {
  // "...; it lost 2 pods to preemption, for ID".
  constexpr std::string_view kLosses = " to preemption";
  const std::size_t losses = move.reason.find(kLosses);
  if (!scope_.is_everything() && losses != std::string::npos) move.reason.resize(losses + kLosses.size());
  return move;
}

Shared<Doom> Discretion::cleaned(const Shared<Doom>& doom) const {
  const bool names_own_pod = doom->cause == Cause::Replaced && sees_every_pod_;
  if (scope_.is_everything() || doom->beneficiary_name.empty() || names_own_pod) return doom;
  return Shared(Doom{.cause = doom->cause, .rule = doom->rule});
}

Shared<Obstacle> Discretion::cleaned(const Shared<Obstacle>& obstacle) const {
  if (scope_.is_everything() || !obstacle) return obstacle;
  if (!sees_app_) return Shared(Obstacle{.reason = obstacle->reason, .detail = "it waits in another's application"});
  Obstacle shown = *obstacle;
  if (shown.reason == WaitReason::Reserved) shown.queue = queue(obstacle->queue);
  if (sees_every_pod_) return Shared(std::move(shown));
  // Pods of one shape share an obstacle, so it may have been said of another user's.
  if (shown.reason == WaitReason::Volume) shown.detail = "a volume is not ready";
  if (shown.reason == WaitReason::Device) shown.detail = "a claim of devices is not ready";
  if (shown.reason == WaitReason::BindRefused) shown.detail = describe(Cause::BindRefused);
  if (shown.reason == WaitReason::Gang) shown.detail = "its gang is not ready to start";
  if (shown.reason == WaitReason::Unsupported) shown.detail = kNotUnderstood;
  if (shown.reason == WaitReason::Topology) shown.detail = "no domain of the level that it asks for has room";
  if (shown.reason == WaitReason::NoNodeFits) shown.detail = shown.detail.substr(0, shown.detail.find(" (said of "));
  return Shared(std::move(shown));
}

std::string Discretion::about_own_pods(std::string_view text, std::string_view otherwise) const {
  return std::string(sees_every_pod_ || text.empty() ? text : otherwise);
}

std::string_view Discretion::queue(std::string_view path) const {
  while (!path.empty() && !scope_.sees_queue(path) && !is_in_subtree(leaf_, path)) path = parent_path(path);
  return path;
}

bool is_concerned_by(const Scope& scope, const Queue& paused) {
  const auto is_below = [&](const std::string& top) { return is_in_subtree(top, paused.path()); };
  return scope.covers(paused.path()) || paused.users.contains(scope.member()) ||
         std::ranges::any_of(scope.subtrees(), is_below);
}

}  // namespace rota
