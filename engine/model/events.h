#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/commands.h"
#include "engine/model/config_origin.h"
#include "engine/model/configuration.h"
#include "engine/model/ids.h"
#include "engine/model/overloaded.h"
#include "engine/model/pod_end.h"
#include "engine/model/reasons.h"
#include "engine/model/specs.h"
#include "engine/model/states.h"

// Every struct here, and every one that it holds, is stored field by field as the table of the same name in schema/.
// So a new field or event goes at the end, in both places, and an old log reads as zero for it.

namespace rota {

// Logged at the first start, and again when one of these changes.
struct SchedulerAttached {
  std::string cluster_uid;  // The UID of the namespace kube-system.
  std::string scheduler_name;
  bool observing = false;
  Duration history_interval = std::chrono::minutes(1);
  bool operator==(const SchedulerAttached&) const = default;
};

// History is missing before this point. Only a frame that starts with one may skip sequence numbers.
struct Gap {
  std::string cause;
};

// Defines the configured queues. Those that it leaves out start to drain.
struct ConfigAccepted {
  Shared<Configuration> config;
  Shared<ConfigOrigin> origin;
};

// An empty cause withdraws the last refusal.
struct ConfigRefused {
  std::string cause;
  Shared<ConfigOrigin> origin;
};

// Creates a dynamic queue, or changes one.
struct QueueDefined {
  Shared<QueueConfig> config;
};

struct QueueRemoved {
  std::string path;
};

struct QuotaDeadlineSet {
  std::string path;
  std::optional<Time> deadline;
};

struct NodeAdded {
  NodeSpec spec;
};

struct NodeUpdated {
  NodeId node{};
  NodeSpec spec;
};

// No pod holds or reserves it any more.
struct NodeRemoved {
  NodeId node{};
};

// A shape lives until the last live pod that has it ends.
struct ShapeDefined {
  Shared<PodShape> shape;
};

// The application is New.
struct AppSubmitted {
  Shared<AppSpec> spec;
  std::string queue;  // Empty if it is about to be rejected, or stays New until AppPlaced.
  std::string group;  // The group whose limits it is charged to, if any.
};

struct AppMoved {
  AppId app{};
  AppState to{};
  std::string reason;
  std::optional<Time> deadline;    // When it leaves Completing, or expires.
  std::optional<Outcome> outcome;  // Set when it ends.
};

struct AppRegrouped {
  AppId app{};
  std::string group;
};

// One of our pods is Pending.
struct PodAdded {
  AppId app{};
  ShapeId shape{};
  PodSpec spec;
  bool returns = false;  // It was Lost, and is back.
  GroupId group{};
};

// Another scheduler's pod is Running. It moves like our own, but belongs to no application.
struct ForeignPodAdded {
  NodeId node{};
  ShapeId shape{};
  PodSpec spec;
};

// A resize, a change of labels or constraints, or a placeholder's swap.
struct PodUpdated {
  PodId pod{};
  ShapeId shape{};
  Labels labels;
  bool spared = false;
  std::string task_group;   // If set, the placeholder now stands for a member of this one.
  bool is_recount = false;  // Only what Rota has worked out about its devices has changed.
};

struct PodMoved {
  PodId pod{};
  PodState to{};
  Cause cause{};
  NodeId node{};  // For Allocated; for Bound if it is another node.
  std::string detail;
  std::optional<Time> cluster_time;  // When the cluster says that it was bound, started or ended.
  bool late = false;                 // Rota was not watching, so usage ends at `cluster_time`.
  std::optional<Time> retry_at;      // Back in Pending, it is not tried before this.
  Shared<PodEnd> end;                // For Terminating and for an end, if the cluster says why.
};

// The object of a pod that has ended is gone, so its tombstone goes too.
struct PodForgotten {
  PodId pod{};
};

struct Doom {
  Cause cause{};  // Preempted, Replaced, TimedOut, Unused, TimeLimit, Cancelled or GivenUp.
  PreemptionRule rule = PreemptionRule::None;
  PodId beneficiary{};  // The pod that gets the room, if any.
  std::string beneficiary_name;
  std::string beneficiary_app;
  bool operator==(const Doom&) const = default;
};

// Rota deletes the pod. One that holds a node becomes Terminating next; a Pending one is no longer scheduled.
struct PodDoomed {
  PodId pod{};
  Shared<Doom> doom;
};

// A Pending pod sets room aside on a node, or gives it up if `node` is None. Leaving Pending gives it up too.
struct ReservationSet {
  PodId pod{};
  NodeId node{};
  ReservationKind kind{};
};

struct VolumeChoice {
  std::string claim;
  std::string volume;  // Empty if one is to be provisioned.
  bool operator==(const VolumeChoice&) const = default;
};

struct VolumePlan {
  std::vector<VolumeChoice> choices;
  Time deadline;
  bool operator==(const VolumePlan&) const = default;
};

// These claims must be bound before the Allocated pod is. An unset plan says that they are.
struct VolumePlanSet {
  PodId pod{};
  Shared<VolumePlan> plan;
};

// Why the application's Pending pods of this shape wait; unset if nothing holds them any more. It also ends with the
// last such pod.
struct WaitingSet {
  AppId app{};
  ShapeId shape{};
  Shared<Obstacle> obstacle;
};

struct GangMoved {
  AppId app{};
  GangPhase to{};
  std::string reason;
  bool anew = false;      // It is Gathering for a new set of real pods.
  Shared<GangSpec> spec;  // If set, it replaces the application's.
};

struct GangDeadlineSet {
  AppId app{};
  std::optional<Time> deadline;
  std::optional<Duration> left;  // Set in its place while the clock stands still.
};

struct PlaceholderOrder {
  std::string name;
  std::string task_group;
  std::string owner_name;
  std::string owner_uid;
  bool operator==(const PlaceholderOrder&) const = default;
};

// A placeholder is to be created. The order stands until the pod is added or the gang moves.
struct PlaceholderOrdered {
  AppId app{};
  Shared<PlaceholderOrder> order;
};

// A real pod was edited, and has a limit that is shorter than before, or its first, or one that Rota now enforces.
struct LimitLowered {
  PodId pod{};
  RunTime run_time;
};

// The pod or gang for which a leaf keeps room, so that it does not starve.
struct Holder {
  AppId app{};
  PodId pod{};                   // The pod, or a gang's first waiting placeholder.
  Seq rank = 0;                  // The lower, the older.
  Time since;                    // When it became the holder.
  Time promise;                  // Its first due time.
  Time due;                      // When it fits what it guards, if every pod stays until its latest end.
  std::string top_queue;         // It guards headroom from its leaf up to this queue.
  bool guards_nodes = false;     // As well as that headroom.
  bool out_of_patience = false;  // It guards nothing for now.
  Duration patience{};  // How long it has waited for an end that came, if that is more than its leaf's patience.
  bool operator==(const Holder&) const = default;
};

// An unset holder says that the leaf has none. A holder also goes when its pod leaves Pending.
struct HolderSet {
  std::string queue;
  Shared<Holder> holder;
};

// A member was evicted or lost, and its task group has too few without it.
struct GangBroken {
  AppId app{};
  std::string task_group;
  std::string reason;  // Names the member.
};

// A Terminating pod has not gone in time, so its room no longer counts as coming.
struct PodOverdue {
  PodId pod{};
};

// No scheduler had this log from `since` until this frame's time.
struct Away {
  Time since;
};

// One that changed something. What follows from it, such as the deletions of a Cancel, has events of its own.
struct CommandGiven {
  CommandKind kind{};
  std::string queue;  // What is paused or resumed, or where the application moves to.
  AppId app{};
  Shared<Directive> directive;
  std::string group;  // For Move: the group whose limits it is now charged to, if any.
};

// The time of the queue's pause, or of the application's hold, is over.
struct CommandLapsed {
  std::string queue;
  AppId app{};
};

// A Pending real pod's application has moved, and its new leaf gives it another limit or prediction.
struct RunTimeReset {
  PodId pod{};
  RunTime run_time;
};

// A pod group, for the pod that is added next.
struct GroupDefined {
  Shared<GroupSpec> spec;
  Shared<GroupTerms> terms;
};

struct GroupTermsSet {
  GroupId group{};
  Shared<GroupTerms> terms;
};

// No pod names it any more, not even one that has ended.
struct GroupRemoved {
  GroupId group{};
};

// The object that the pod names has appeared or changed, and puts it in another group, or in none.
struct PodJoined {
  PodId pod{};
  GroupId group{};
};

// A Pending member is one of those that go together, or no longer is. Returning to Pending ends that too.
struct PodPicked {
  PodId pod{};
  Pick pick{};
};

// An unset hold ends the one for that lost member.
struct RoomHoldSet {
  GroupId group{};
  PodId lost{};
  Shared<RoomHold> hold;
};

// These Allocated members are not bound until the volumes of all are ready. An empty list ends that.
struct BindsWithheld {
  GroupId group{};
  std::vector<PodId> pods;
};

struct GroupClockSet {
  GroupId group{};
  std::optional<Time> deadline;
  std::optional<Duration> left;  // Set in its place while the clock stands still.
  bool is_given_up = false;      // After a Soft timeout, its members are ordinary pods.
  bool has_timed_out = false;    // Just now.
};

// An application that stayed New, since its group's object was missing, gets its queue.
struct AppPlaced {
  AppId app{};
  std::string queue;
  std::string group;  // As in AppSubmitted.
};

// The devices of a pod that holds a node. They stay its own until it leaves the node. An unset plan leaves
// them as they are, and so only says that the claims have been written.
struct DevicePlanSet {
  PodId pod{};
  Shared<DevicePlan> plan;
  bool awaits_claims = false;  // The Allocated pod is not bound until its claims show the plan.
};

// What Rota wrote to a claim, or may have, is to be undone. Until then nobody else gets its devices.
struct ClaimReleaseOrdered {
  Shared<ClaimRelease> release;
};

struct ClaimReleased {
  Seq release = 0;
};

// The budget of a queue, or of one user in it, has reached its warning level or its limit, or is no longer spent.
struct BudgetMarked {
  std::string queue;  // A dynamic one may have gone.
  std::string user;   // Empty for the queue as a whole.
  std::string resource;
  BudgetMark mark{};
  double spent_hours = 0;
  double budget_hours = 0;
  BudgetTerms terms;
  Time period_end;
};

using Event =
    std::variant<SchedulerAttached, Gap, ConfigAccepted, ConfigRefused, QueueDefined, QueueRemoved, QuotaDeadlineSet,
                 NodeAdded, NodeUpdated, NodeRemoved, ShapeDefined, AppSubmitted, AppMoved, AppRegrouped, PodAdded,
                 ForeignPodAdded, PodUpdated, PodMoved, PodForgotten, PodDoomed, ReservationSet, VolumePlanSet,
                 WaitingSet, GangMoved, GangDeadlineSet, PlaceholderOrdered, LimitLowered, HolderSet, GangBroken,
                 PodOverdue, Away, CommandGiven, CommandLapsed, RunTimeReset, GroupDefined, GroupTermsSet, GroupRemoved,
                 PodJoined, PodPicked, RoomHoldSet, BindsWithheld, GroupClockSet, AppPlaced, DevicePlanSet,
                 ClaimReleaseOrdered, ClaimReleased, BudgetMarked>;

// Those that name a pod group that exists, in the field `group`, and nothing else that must exist.
template <typename T>
concept GroupEvent = OneOf<T, GroupTermsSet, GroupRemoved, RoomHoldSet, BindsWithheld, GroupClockSet>;

// Events that are committed together, all at one time. Never empty.
struct Frame {
  Seq first_seq = 0;
  Time time;
  std::string pod_watch_version;  // Everything that the pod watch said up to here is in the log.
  std::vector<Event> events;
};

inline Seq last_seq(const Frame& frame) { return frame.first_seq + frame.events.size() - 1; }

}  // namespace rota
