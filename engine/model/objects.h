#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/group_objects.h"
#include "engine/model/kinds.h"
#include "engine/model/pod_devices.h"
#include "engine/model/pod_end.h"
#include "engine/model/specs.h"

// Kubernetes objects, cut down to what scheduling reads.

namespace rota {

struct Metadata {
  std::string name;
  std::string name_space;
  std::string uid;
  std::string version;  // The resourceVersion.
  Time created;
  bool deleting = false;  // It has a deletionTimestamp.
  Labels labels;
  // Only those that Rota reads, since the others may hold secrets: the scheduler's own, and those of volumes and
  // groups.
  Labels annotations;
  Shared<std::vector<Owner>> owners;
};

enum class PodPhase : std::uint8_t { Pending, Running, Succeeded, Failed };

// A PodScheduled condition whose status is False.
struct UnscheduledCondition {
  std::string reason;
  std::string message;
  bool operator==(const UnscheduledCondition&) const = default;
};

struct PodObject {
  Metadata meta;
  std::string scheduler_name;
  std::string node_name;
  PodPhase phase = PodPhase::Pending;
  Shared<PodShape> shape;  // Always set.
  Shared<std::vector<ClaimUse>> claims;
  // For a DaemonSet pod. The match on this name is taken out of the shape, so that a DaemonSet's pods share one.
  std::string required_node;
  std::string priority_class;
  std::vector<std::string> pull_secrets;
  bool gated = false;
  bool restarts_always = false;
  std::optional<Duration> deadline;  // Its activeDeadlineSeconds; zero if that is no whole number.
  std::optional<Time> scheduled;     // When it was bound; failing that, when its kubelet met it.
  std::optional<Time> started;
  std::optional<Time> finished;
  Shared<UnscheduledCondition> condition;
  Shared<std::string> disruption;  // If set, the cluster's reason for evicting it.
  Shared<PodEnd> end;              // Set if it has ended or is being evicted, and its status says why.
  std::string nominated_node;
  std::optional<Duration> grace;       // Its terminationGracePeriodSeconds, unless that is the default.
  Shared<GroupClaim> group_reference;  // If its spec names a PodGroup or a Workload.
  std::string problem;                 // If set, why the pod could not be read. The rest is as much as could be.
  Shared<PodDevices> devices;          // Set if it has device claims, or asks for an extended resource.
};

inline bool has_ended(const PodObject& pod) {
  return pod.phase == PodPhase::Succeeded || pod.phase == PodPhase::Failed;
}

struct NodeObject {
  Metadata meta;
  std::vector<Taint> taints;
  bool cordoned = false;
  Resources allocatable;
  Shared<std::vector<std::string>> features;
};

struct NamespaceObject {
  Metadata meta;
};

struct PriorityClassObject {
  Metadata meta;
  std::int32_t value = 0;
  bool may_preempt = true;
  bool global_default = false;
};

// The webhook's word that this user gave a ConfigMap the data that it has.
struct Witness {
  std::string user;
  std::string version_before;  // These two are empty if the user created it.
  std::string digest_before;
};

struct ConfigMapObject {
  Metadata meta;
  Labels data;
  Labels binary_data;   // Still in base64.
  std::string manager;  // The field manager that last wrote data. Empty if that cannot be told.
  std::string change_cause;
  Shared<Witness> witness;  // Never decoded: only whoever has checked the webhook's signature sets it.
};

struct DisruptionBudgetObject {
  Metadata meta;
  std::optional<LabelSelector> selector;
  std::int32_t disruptions_allowed = 0;
  std::int32_t most_disruptions = 0;  // What it would allow if all its pods were healthy.
};

struct ClaimObject {
  Metadata meta;
  std::string storage_class;
  std::string volume_name;
  std::string volume_mode = "Filesystem";
  std::vector<std::string> access_modes;
  std::int64_t size = 0;
  std::optional<LabelSelector> selector;
  std::string attributes_class;
  std::string unsupported;  // If set, "PATH: cause" of what Rota cannot evaluate. Likewise in volumes and classes.
};

struct ClaimReference {
  std::string name_space;
  std::string name;
  std::string uid;
};

struct VolumeObject {
  Metadata meta;
  std::string storage_class;
  std::string volume_mode = "Filesystem";
  std::vector<std::string> access_modes;
  std::int64_t size = 0;
  std::optional<NodeSelector> node_affinity;
  std::optional<ClaimReference> claim;
  bool available = false;  // Its phase.
  std::string csi_driver;
  std::string csi_handle;
  std::string attributes_class;
  std::string unsupported;
};

struct StorageClassObject {
  Metadata meta;
  std::string provisioner;
  bool waits_for_consumer = false;
  std::optional<NodeSelector> allowed_topologies;
  std::string unsupported;
};

struct AttachLimit {
  std::string driver;
  std::int32_t count = 0;
};

struct CsiNodeObject {
  Metadata meta;
  std::vector<AttachLimit> limits;  // Only for drivers that state one.
};

struct CsiDriverObject {
  Metadata meta;
  bool reports_capacity = false;
};

struct StorageCapacityObject {
  Metadata meta;
  std::string storage_class;
  std::optional<LabelSelector> node_topology;
  std::optional<std::int64_t> largest_volume;  // `maximumVolumeSize`, or else `capacity`.
};

struct AttachmentObject {
  Metadata meta;
  std::string driver;
  std::string node_name;
  std::string volume_name;
};

struct KubernetesGroupObject {
  Metadata meta;
  PodGroupBody body;
};

struct PluginsGroupObject {
  Metadata meta;
  PodGroupBody body;
};

struct VolcanoGroupObject {
  Metadata meta;
  PodGroupBody body;
  std::string phase;
};

struct JobObject {
  Metadata meta;
  std::int32_t minimum = 1;
  std::string unsupported;
};

struct JobSetObject {
  Metadata meta;
  JobSetBody body;
};

struct LeaderWorkerSetObject {
  Metadata meta;
  LeaderWorkerSetBody body;
};

// These are large, and few read them. They are in device_objects.h, and never null.
struct DeviceClassBody;
struct ResourceSliceBody;
struct ResourceClaimBody;
struct DeviceTaintRuleBody;

struct DeviceClassObject {
  Metadata meta;
  std::shared_ptr<const DeviceClassBody> body;
};

struct ResourceSliceObject {
  Metadata meta;
  std::shared_ptr<const ResourceSliceBody> body;
};

struct ResourceClaimObject {
  Metadata meta;
  std::shared_ptr<const ResourceClaimBody> body;
};

struct DeviceTaintRuleObject {
  Metadata meta;
  std::shared_ptr<const DeviceTaintRuleBody> body;
};

// The first argument only takes up the comma that each row begins with.
template <typename, typename... Typed>
using VariantOfRows = std::variant<Typed...>;

#define ROTA_ROW(kind, ...) , kind##Object
using Object = VariantOfRows<void ROTA_KINDS(ROTA_ROW)>;
#undef ROTA_ROW

template <typename Typed>
inline constexpr Kind kKindOf = Typed::has_no_row_in_kinds_h;
#define ROTA_ROW(kind, ...) \
  template <>               \
  inline constexpr Kind kKindOf<kind##Object> = Kind::kind;
ROTA_KINDS(ROTA_ROW)
#undef ROTA_ROW

inline Kind kind_of(const Object& object) { return static_cast<Kind>(object.index()); }
const Metadata& metadata_of(const Object& object);
Metadata& metadata_of(Object& object);

}  // namespace rota
