#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/groups.h"
#include "engine/model/queue_config.h"
#include "engine/model/run_time.h"
#include "engine/model/shape.h"
#include "engine/model/time.h"

// What the log keeps about a node, a pod and an application when it first meets them.

namespace rota {

struct NodeSpec {
  std::string name;
  std::string uid;
  Labels labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  Resources allocatable;
  Shared<std::vector<std::string>> features;  // That it declares, sorted.
  Shared<Resources> counted;  // The part of `allocatable` that the node does not state: its DRA devices, and models.
  bool operator==(const NodeSpec&) const = default;
};

struct Owner {
  std::string kind;
  std::string name;
  std::string uid;
  bool controller = false;
  bool operator==(const Owner&) const = default;
};

struct ClaimUse {
  std::string name;
  bool ephemeral = false;  // The pod must own the claim.
  bool operator==(const ClaimUse&) const = default;
};

inline constexpr Duration kDefaultGrace = std::chrono::seconds(30);

struct TaskGroup {
  std::string name;
  std::int32_t min_member = 0;
  Resources min_resource;  // Of one member, with `pods: 1`.
  Labels labels;
  Labels annotations;
  // JSON text for each of nodeSelector, tolerations, affinity and topologySpreadConstraints that the group gives.
  Labels placement;
  bool operator==(const TaskGroup&) const = default;
};

struct GangSpec {
  std::vector<TaskGroup> groups;
  bool hard = false;
  Duration timeout{};
  Labels annotations;  // The task groups and parameters as written; placeholders carry a copy.
  std::string priority_class;
  std::vector<std::string> pull_secrets;
  bool operator==(const GangSpec&) const = default;
};

struct PodSpec {
  std::string uid;
  std::string name_space;
  std::string name;
  Time created;
  Labels labels;
  Shared<std::vector<Owner>> owners;
  Shared<std::vector<ClaimUse>> claims;
  std::string required_node;  // Set only for a DaemonSet pod.
  std::string task_group;
  bool placeholder = false;
  bool spared = false;            // It opted out of preemption, and so goes last.
  bool always_recreated = false;  // It has a controller and `restartPolicy: Always`.
  RunTime run_time;               // A placeholder has none of its own.
  bool declares_gang = false;     // It is a real pod that comes with task groups.
  Shared<GangSpec> other_gang;    // Those, if they were not its application's when it came.
  std::optional<Duration> grace;  // For its termination. Unset for the default.
  std::string user;               // A real pod's own, if that is not its application's. Otherwise empty.
  bool was_gated = false;         // Rota saw it behind scheduling gates, where it did not wait for a node.
  bool is_vouched = false;        // A real pod's user is from an annotation that the webhook guards, or its driver's.
  Shared<Membership> membership;
  bool operator==(const PodSpec&) const = default;
};

// "NAMESPACE/NAME".
inline std::string qualified_name(const PodSpec& pod) { return pod.name_space + '/' + pod.name; }

struct AppSpec {
  std::string id;
  std::string name_space;
  std::string user;
  std::vector<std::string> groups;
  std::string requested_queue;
  std::string parent_queue;            // From the namespace's annotation.
  Shared<QueueQuota> namespace_quota;  // From the namespace's annotations.
  std::string originator_uid;
  std::string originator_name;  // In `name_space`.
  Time submitted;
  Shared<GangSpec> gang;
  bool is_vouched = false;  // As for its first pod.
  std::string known_as;     // What people call it, if its first pod tells and that is not its id.
  bool operator==(const AppSpec&) const = default;
};

}  // namespace rota
