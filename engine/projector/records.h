#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/events.h"

// The part of the state that cannot be recounted, and so is what a snapshot stores. As with events, each struct is
// stored as the table of the same name in schema/.

namespace rota {

template <typename Enum>
using CountBy = std::array<std::int64_t, kNames<Enum>.size()>;

// What has ever happened, in the cluster or under one queue. Placeholders are left out.
struct Totals {
  CountBy<AppState> apps_entered{};
  std::int64_t pods_allocated = 0;  // Each pod once.
  std::int64_t pods_released = 0;   // Those of them that have ended, each at its first end.
  std::int64_t pods_rejected = 0;
  std::int64_t pods_preempted = 0;
  std::int64_t binds_refused = 0;
  std::int64_t binds_by_others = 0;
  std::int64_t gang_members_lost = 0;
  bool operator==(const Totals&) const = default;
};

struct ShapeRecord {
  ShapeId id{};
  Shared<PodShape> spec;
};

struct NodeRecord {
  NodeId id{};
  NodeSpec spec;
  Time last_vacated;  // When a pod last left it.
};

struct QueueRecord {
  Shared<QueueConfig> config;
  bool managed = false;  // Configured, as opposed to dynamic.
  bool draining = false;
  Time last_used;  // When it was made, or last lost an application or a child.
  std::optional<Time> quota_deadline;
  Totals totals;
  Shared<Holder> holder;
  Seq last_holder_left = 0;  // The event at which a holder last went, or was replaced by another pod.
  Time last_vacated;         // When a pod of its subtree last left a node.
  Shared<Directive> pause;
};

struct PodRecord {
  PodId id{};
  AppId app_id{};  // None for a foreign pod.
  ShapeId shape_id{};
  NodeId node_id{};  // Set while it is holding.
  PodSpec spec;      // Once it has ended, only its UID and name are left.
  PodState state = PodState::Pending;
  Cause cause{};               // Of its last move.
  Shared<std::string> detail;  // Of its last move, if that left it Pending or Rejected.
  Time taken_in;
  Time allocated;             // When it got its present node.
  Time accrued_until;         // Its last resize, or else `allocated`.
  Shared<Resources> accrued;  // Resource-milliseconds up to then.
  bool ever_allocated = false;
  bool took_placeholder = false;
  std::int32_t refusals = 0;  // How often it went back to Pending with a `retry_at`.
  std::optional<Time> retry_at;
  Shared<Doom> doom;
  NodeId reserved_node_id{};
  ReservationKind reservation{};
  Shared<VolumePlan> volume_plan;
  bool returned = false;        // It was Lost before, and its end was counted then.
  bool ever_preempted = false;  // Before it was Lost, too.
  std::optional<Time> bound;    // Its limit counts from here. Before Rota met it, if the cluster says so.
  Time terminating_since;
  bool overdue = false;  // It has been terminating for so long that nobody counts on its room.
  Shared<PodEnd> end;    // Of its last move.
  GroupId group_id{};    // It stays set once it has ended.
  Pick pick = Pick::None;
  bool awaits_claims = false;  // Until its next move at the latest.
  Shared<DevicePlan> device_plan;
};

struct PodGroupRecord {
  GroupId id{};
  Shared<GroupSpec> spec;
  Shared<GroupTerms> terms;
  AppId app{};  // Of its live members, or else of the last. The group outlives it while their objects remain.
  Time last_joined;
  Time picked_since;            // When a member was last picked while none was.
  std::vector<RoomHold> holds;  // The oldest first.
  std::vector<PodId> withheld;  // See BindsWithheld.
  std::optional<Time> deadline;
  std::optional<Duration> time_left;
  bool is_given_up = false;
};

struct StateChange {
  Time time;
  AppState state{};
};

// A pod's usage goes to exactly one of these.
enum class UsageKind : std::uint8_t { Work, Preempted, Placeholder };
template <>
inline constexpr auto kNames<UsageKind> = names("Work", "Preempted", "Placeholder");

struct UsageEntry {
  UsageKind kind{};
  std::string instance_type;
  Resources milliseconds;  // Amounts times the milliseconds held, over pods that have left their node.
};

// Pods of one controller (or of none, for an empty UID) that ended badly and have not been replaced.
struct Losses {
  std::string controller_uid;
  std::int64_t failed = 0;
  std::int64_t deleted = 0;
};

// Real pods that did not succeed, and ended in one way.
struct EndTally {
  PodEnd end;
  std::int64_t pods = 0;
  std::string last_pod;  // "NAMESPACE/NAME".
};

// Real pods that were preempted for one application, by one rule.
struct PreemptorTally {
  std::string app;  // Empty if no pod got the room.
  PreemptionRule rule = PreemptionRule::None;
  std::int64_t pods = 0;
};

// An application keeps this many tallies of each kind: those that grew last.
inline constexpr std::size_t kMostTallies = 16;

struct Waiting {
  ShapeId shape{};
  Shared<Obstacle> obstacle;
  Time since;
};

struct TaskGroupTotals {
  std::string name;
  std::int64_t added = 0;
  std::int64_t replaced = 0;
  std::int64_t timed_out = 0;  // Ended in any other way.
  std::int64_t returned = 0;   // The part of `added` that had been added before, and was Lost.
  std::string job_uid;         // Of the Job that controls its newest member, if one does.
  bool is_finishing = false;   // A member of that Job has succeeded, so fewer may be left to come.
  std::int64_t lost = 0;       // Members that broke the gang, and whose place no pod has taken.
};

struct GangRecord {
  GangPhase phase = GangPhase::Ordinary;  // Gathering from the start, if the application declares a gang.
  std::optional<Time> deadline;
  std::int64_t orders_made = 0;
  std::vector<Shared<PlaceholderOrder>> open_orders;
  std::vector<TaskGroupTotals> groups;
  std::optional<RunTime> run_time;    // The longest of its real pods'. Unset before the first.
  std::optional<Duration> time_left;  // While its clock stands still.
  // Since it last moved, something has happened after which gathering again would not just repeat the last time.
  bool may_form_anew = false;
  bool has_formed_anew = false;
  std::string broken;  // The reason for the last loss, until all are made up for.
};

struct AppRecord {
  AppId id{};
  Shared<AppSpec> spec;
  std::string queue_path;
  std::string group;
  AppState state = AppState::New;
  std::vector<StateChange> state_log;  // The newest 100, from the state after New.
  std::string failure;                 // The reason, if it was rejected or is failing.
  std::optional<Time> started;
  std::optional<Time> finished;
  std::optional<Time> deadline;
  std::optional<Outcome> outcome;
  bool has_run = false;  // It has been Running.
  bool originator_owns_all = true;
  std::optional<PodState> originator_end;
  std::vector<Losses> losses;
  Resources peak;                 // Of real pods and placeholders together.
  std::vector<UsageEntry> usage;  // By kind, then instance type.
  std::int64_t pods_preempted = 0;
  std::vector<Waiting> waiting;  // By shape.
  GangRecord gang;
  std::vector<EndTally> ends;  // These two in the order in which they last grew.
  std::vector<PreemptorTally> preemptors;
  bool only_executors = false;  // Each of its real pods has been a Spark executor, so the driver is elsewhere.
  bool is_shared = false;       // Its user is vouched for, and it has had a real pod that is not vouched for as theirs.
  Shared<Directive> hold;       // These two while they are in force. A move to another leaf ends the second.
  Shared<Directive> top;
  Shared<Directive> move;  // The last of each of these two.
  Shared<Directive> cancellation;
};

// Of a finished application.
inline Time expiry_of(const AppRecord& app) { return app.deadline.value_or(Time::max()); }

// A block of retired applications.
struct RetiredRecord {
  std::vector<std::uint8_t> block;  // An AppBlock. Empty if it is stored apart from the snapshot.
  std::vector<std::uint8_t> gone;   // By slot.
};

// How long a pod ran, in whole seconds.
struct Sample {
  AppId app{};  // None if there is no sample.
  Duration length{};
  Time taken;
};

// The newest sample of each of the last two applications of one leaf, namespace and user to give one.
struct SampleRecord {
  std::string queue;
  std::string name_space;
  std::string user;
  Sample newest;
  Sample older;
};

// The counts at the end of one interval. An interval in which they did not change has no row.
struct HistoryRow {
  Time start;
  std::int64_t running_apps = 0;
  std::int64_t running_pods = 0;
  std::int64_t cumulative_pods = 0;
};

struct ClusterRecord {
  Seq seq = 0;  // Of the last event applied.
  Time time;    // Of its frame.
  Time first_time;
  std::string pod_watch_version;
  SchedulerAttached scheduler;
  Shared<Configuration> config;  // Unset until one is accepted.
  std::string config_refusal;    // Why the newest configuration is not in force, if it is not.
  Totals totals;
  std::int64_t nodes_removed = 0;
  std::int64_t gaps = 0;
  std::vector<HistoryRow> history;           // Oldest first; enough for the newest kHistoryLength intervals.
  Seq migrated_at = 0;                       // The newest base of an older fold from which this state descends, if any.
  Shared<ConfigOrigin> config_origin;        // Of the last configuration that was accepted or refused.
  std::vector<ClaimRelease> claim_releases;  // The oldest first.
};

inline constexpr std::size_t kHistoryLength = 1440;

}  // namespace rota
