#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/model/enum_names.h"

namespace rota {

// Why a pod changed its state, or why Rota deletes it.
enum class Cause : std::uint8_t {
  Scheduled,
  TookPlaceholder,
  Adopted,
  BoundByOther,
  BindConfirmed,
  BindRefused,
  VolumeBindFailed,
  Started,
  Ended,
  DeletionRequested,
  ObjectGone,
  NodeRemoved,
  ClusterRestored,
  AppRejected,
  NotUnderstood,
  Preempted,
  Replaced,
  TimedOut,
  Unused,
  TimeLimit,
  Cancelled,
  GivenUp,
  ClaimFailed
};
template <>
inline constexpr auto kNames<Cause> = names(
    "Scheduled", "TookPlaceholder", "Adopted", "BoundByOther", "BindConfirmed", "BindRefused", "VolumeBindFailed",
    "Started", "Ended", "DeletionRequested", "ObjectGone", "NodeRemoved", "ClusterRestored", "AppRejected",
    "NotUnderstood", "Preempted", "Replaced", "TimedOut", "Unused", "TimeLimit", "Cancelled", "GivenUp", "ClaimFailed");

// The cause in words, followed by `detail` if there is one.
std::string describe(Cause cause, std::string_view detail = {});

enum class WaitReason : std::uint8_t {
  QueueLimit,
  UserLimit,
  GroupLimit,
  MaxApplications,
  NoNodeFits,
  Gang,
  Preempting,
  Volume,
  Unsupported,
  BindRefused,
  Reserved,
  Paused,
  Held,
  Topology,
  Device,
  Budget
};
template <>
inline constexpr auto kNames<WaitReason> =
    names("QueueLimit", "UserLimit", "GroupLimit", "MaxApplications", "NoNodeFits", "Gang", "Preempting", "Volume",
          "Unsupported", "BindRefused", "Reserved", "Paused", "Held", "Topology", "Device", "Budget");

// Whose limit it is.
enum class LimitScope : std::uint8_t { Queue, User, Group };
template <>
inline constexpr auto kNames<LimitScope> = names("Queue", "User", "Group");

// Why pods wait. A limit's amounts change all the time, so they are worked out when this is read. So is who
// holds the room, and until when.
struct Obstacle {
  WaitReason reason = WaitReason::NoNodeFits;
  std::string queue;  // The queue that has the limit or the pause, or for Reserved the holder's leaf.
  LimitScope scope = LimitScope::Queue;
  std::string resource;  // Empty for a limit on applications.
  std::string detail;    // A sentence, where no limit is to blame.
  bool operator==(const Obstacle&) const = default;
};

// Holder only names the node that is planned for a holder's pod, and sets no room aside.
enum class ReservationKind : std::uint8_t { Starvation, Gang, Preemption, DaemonSet, Holder };
template <>
inline constexpr auto kNames<ReservationKind> = names("Starvation", "Gang", "Preemption", "DaemonSet", "Holder");

enum class PreemptionRule : std::uint8_t { None, Guarantee, DaemonSet, Quota, WithinQueue };
template <>
inline constexpr auto kNames<PreemptionRule> = names("None", "Guarantee", "DaemonSet", "Quota", "WithinQueue");

}  // namespace rota
