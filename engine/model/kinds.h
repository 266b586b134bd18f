#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/model/enum_names.h"

// The kinds of object that Rota watches. A row `X` makes Kind::X, and does not compile without a struct XObject in
// objects.h and a read_body() for it in engine/objects/read_object.cpp. The other columns are those of KindTraits.
// Kinds are not logged, and no code may rely on the order of the rows.
// clang-format off
#define ROTA_KINDS(ROW) \
  ROW(Pod, "Pod", "", "v1", "pods", Namespace, Always, Logged) \
  ROW(Node, "Node", "", "v1", "nodes", Cluster, Always, Logged) \
  ROW(Namespace, "Namespace", "", "v1", "namespaces", Cluster, Always, Policy) \
  ROW(PriorityClass, "PriorityClass", "scheduling.k8s.io", "v1", "priorityclasses", Cluster, IfServed, Policy) \
  ROW(ConfigMap, "ConfigMap", "", "v1", "configmaps", Home, Always, Policy) \
  ROW(DisruptionBudget, "PodDisruptionBudget", "policy", "v1", "poddisruptionbudgets", Namespace, IfAllowed, Policy) \
  ROW(Claim, "PersistentVolumeClaim", "", "v1", "persistentvolumeclaims", Namespace, IfServed, Storage) \
  ROW(Volume, "PersistentVolume", "", "v1", "persistentvolumes", Cluster, IfServed, Storage) \
  ROW(StorageClass, "StorageClass", "storage.k8s.io", "v1", "storageclasses", Cluster, IfServed, Storage) \
  ROW(CsiNode, "CSINode", "storage.k8s.io", "v1", "csinodes", Cluster, IfServed, Storage) \
  ROW(CsiDriver, "CSIDriver", "storage.k8s.io", "v1", "csidrivers", Cluster, IfServed, Storage) \
  ROW(StorageCapacity, "CSIStorageCapacity", "storage.k8s.io", "v1", "csistoragecapacities", Namespace, IfAllowed, Storage) \
  ROW(Attachment, "VolumeAttachment", "storage.k8s.io", "v1", "volumeattachments", Cluster, IfAllowed, Storage) \
  ROW(KubernetesGroup, "PodGroup.scheduling.k8s.io", "scheduling.k8s.io", "v1beta1", "podgroups", Namespace, Optional, Grouping) \
  ROW(PluginsGroup, "PodGroup.scheduling.x-k8s.io", "scheduling.x-k8s.io", "v1alpha1", "podgroups", Namespace, Optional, Grouping) \
  ROW(VolcanoGroup, "PodGroup.scheduling.volcano.sh", "scheduling.volcano.sh", "v1beta1", "podgroups", Namespace, Optional, Grouping) \
  ROW(Job, "Job", "batch", "v1", "jobs", Namespace, Optional, Grouping) \
  ROW(JobSet, "JobSet", "jobset.x-k8s.io", "v1alpha2", "jobsets", Namespace, Optional, Grouping) \
  ROW(LeaderWorkerSet, "LeaderWorkerSet", "leaderworkerset.x-k8s.io", "v1", "leaderworkersets", Namespace, Optional, Grouping) \
  ROW(DeviceClass, "DeviceClass", "resource.k8s.io", "v1", "deviceclasses", Cluster, Optional, Devices) \
  ROW(ResourceSlice, "ResourceSlice", "resource.k8s.io", "v1", "resourceslices", Cluster, Optional, Devices) \
  ROW(ResourceClaim, "ResourceClaim", "resource.k8s.io", "v1", "resourceclaims", Namespace, Optional, Devices) \
  ROW(DeviceTaintRule, "DeviceTaintRule", "resource.k8s.io", "v1alpha3", "devicetaintrules", Cluster, Optional, Devices)
// clang-format on

namespace rota {

struct KindTraits {
  enum class Scope : std::uint8_t {
    Cluster,
    Namespace,
    Home,  // It has a namespace, and only Rota's own is watched.
  };
  // When scheduling waits for its list.
  enum class Need : std::uint8_t {
    Always,     // Every cluster serves it, so a 404 means that something else is answering.
    IfServed,   // A 404 counts as an empty list.
    IfAllowed,  // So does a 403. Older schedulers' roles lack it, and no pod's own constraints depend on it.
    Optional,   // The same, but the pods that depend on it wait, and are told why.
  };
  enum class Use : std::uint8_t {
    Logged,    // It is part of the state. All others are kept in the Catalog.
    Policy,    // It bears on who may run, or be evicted.
    Storage,   // It bears on where a pod's volumes can be.
    Grouping,  // It declares pod groups.
    Devices,   // It offers, selects or claims devices.
  };

  std::string_view group;  // Empty for the core group.
  std::string_view version;
  std::string_view resource;
  Scope scope;
  Need need;
  Use use;
};

// Why a list of a kind is empty, if that is not for lack of objects.
enum class Absence : std::uint8_t { None, NotServed, Forbidden };

#define ROTA_ROW(kind, ...) kind,
enum class Kind : std::uint8_t { ROTA_KINDS(ROTA_ROW) };
#undef ROTA_ROW

#define ROTA_ROW(kind, ...) Kind::kind,
inline constexpr std::array kAllKinds{ROTA_KINDS(ROTA_ROW)};
#undef ROTA_ROW

// As Kubernetes names them.
#define ROTA_ROW(kind, name, ...) name,
template <>
inline constexpr std::array<std::string_view, kAllKinds.size()> kNames<Kind>{ROTA_KINDS(ROTA_ROW)};
#undef ROTA_ROW

#define ROTA_ROW(kind, name, group, version, resource, scope, need, use) \
  KindTraits{group, version, resource, KindTraits::Scope::scope, KindTraits::Need::need, KindTraits::Use::use},
inline constexpr std::array kKindTraits{ROTA_KINDS(ROTA_ROW)};
#undef ROTA_ROW

constexpr const KindTraits& traits_of(Kind kind) { return kKindTraits.at(index_of(kind)); }
constexpr bool has_namespace(Kind kind) { return traits_of(kind).scope != KindTraits::Scope::Cluster; }
constexpr bool is_logged(Kind kind) { return traits_of(kind).use == KindTraits::Use::Logged; }
constexpr bool is_storage(Kind kind) { return traits_of(kind).use == KindTraits::Use::Storage; }
constexpr bool concerns_devices(Kind kind) { return traits_of(kind).use == KindTraits::Use::Devices; }

}  // namespace rota
