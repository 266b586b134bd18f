#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/enum_names.h"
#include "engine/model/ids.h"
#include "engine/model/resources.h"
#include "engine/model/shared.h"
#include "engine/model/time.h"

// Pod groups, which are gangs whose members all exist, and what gangs ask of the network.

namespace rota {

// Over all of a gang's task groups, or as a group's minimum.
inline constexpr std::int64_t kMostGangMembers = 20'000;

// The first three are kinds of PodGroup, and the last three are owners.
enum class GroupSource : std::uint8_t { Kubernetes, Plugins, Volcano, Kueue, Job, JobSet, LeaderWorkerSet };
template <>
inline constexpr auto kNames<GroupSource> =
    names("Kubernetes", "Plugins", "Volcano", "Kueue", "Job", "JobSet", "LeaderWorkerSet");

// As it is written. A level is a node label; what it means depends on the levels that are configured.
struct TopologyRequest {
  std::string required;
  std::string preferred;
  std::string slice_level;
  std::int32_t slice_size = 0;
  std::int32_t required_tier = 0;   // In place of `required`: so many places from the end of the configured levels.
  bool prefers_last_level = false;  // In place of `preferred`.
  std::string unsupported;          // If set, a sentence on what cannot be understood under any levels.
  bool operator==(const TopologyRequest&) const = default;
};

struct GangTimeout {
  Duration length{};
  bool hard = false;
  bool operator==(const GangTimeout&) const = default;
};

// What a pod says of its group. Together with the object that it names, that tells which group it is in.
struct GroupClaim {
  GroupSource source{};
  std::string name;  // Of the PodGroup or the owner, in the pod's namespace.
  std::string uid;   // Of the owner, if the pod tells it.
  std::string run;   // Tells an owner's groups apart: a JobSet's attempt, or a LeaderWorkerSet's index and revision.
  std::string replicated_job;
  std::int32_t size = 0;  // Kueue's count, or a LeaderWorkerSet's size.
  bool is_leader = false;
  std::string queue;  // From Kueue's label.
  std::optional<GangTimeout> timeout;
  std::string unsupported;  // If set, a sentence on what cannot be understood.
  bool operator==(const GroupClaim&) const = default;
};

// A pod's part in a gang of either kind. Pods that claim no group and ask for no topology have none.
struct Membership {
  Shared<GroupClaim> claim;
  std::string task;  // For Volcano's `minTaskMember`.
  std::string set;   // Members of one gang with the same name here, and with a request, are placed as one.
  Shared<TopologyRequest> topology;
  std::int64_t rank = 0;  // Only for comparing. It is 0, the lowest, if the pod has none.
  bool operator==(const Membership&) const = default;
};

struct GroupSpec {
  std::string key;  // Equal for the pods of one group, and for no others.
  std::string name_space;
  Shared<GroupClaim> claim;  // Its first pod's.
  bool operator==(const GroupSpec&) const = default;
};

// "NAMESPACE/NAME". Several groups of one owner share it.
inline std::string qualified_name(const GroupSpec& group) { return group.name_space + '/' + group.claim->name; }

struct TaskMinimum {
  std::string task;
  std::int32_t minimum = 0;
  bool operator==(const TaskMinimum&) const = default;
};

// What a group's object asks, resolved. If either of the last two is set, nothing of the group is allocated.
struct GroupTerms {
  std::int32_t minimum = 0;
  std::vector<TaskMinimum> tasks;    // They add up to no more than that.
  Shared<TopologyRequest> topology;  // It makes the whole group one set.
  std::string queue;                 // Volcano's, unless that is "default".
  std::string missing;               // A sentence on the kind, the right or the object that is not there.
  std::string unsupported;

  bool is_usable() const { return minimum > 0 && missing.empty() && unsupported.empty(); }
  bool operator==(const GroupTerms&) const = default;
};

// Whether a member goes together with others, and for what.
enum class Pick : std::uint8_t {
  None,
  ToStart,  // No member stands.
  ToMend    // Some stand, but too few.
};
template <>
inline constexpr auto kNames<Pick> = names("None", "ToStart", "ToMend");

// The room and the quota that a lost member had, which are kept for its successor.
struct RoomHold {
  PodId lost{};
  NodeId node{};  // It may have gone, and then only the quota is held.
  Resources request;
  Time until;
  bool operator==(const RoomHold&) const = default;
};

}  // namespace rota
