#pragma once

#include <string_view>

// The labels and annotations that Rota reads. It shares all but those under "rota/" with YuniKorn.

namespace rota::keys {

// On pods.
inline constexpr std::string_view kAppId = "yunikorn.apache.org/app-id";
inline constexpr std::string_view kOldAppId = "applicationId";
inline constexpr std::string_view kSparkAppId = "spark-app-selector";
inline constexpr std::string_view kQueue = "yunikorn.apache.org/queue";
inline constexpr std::string_view kOldQueue = "queue";
inline constexpr std::string_view kUserInfo = "yunikorn.apache.org/user.info";
inline constexpr std::string_view kUserName = "yunikorn.apache.org/username";
inline constexpr std::string_view kAllowPreemption = "yunikorn.apache.org/allow-preemption";  // PriorityClasses too.
inline constexpr std::string_view kTaskGroups = "yunikorn.apache.org/task-groups";
inline constexpr std::string_view kTaskGroupName = "yunikorn.apache.org/task-group-name";
inline constexpr std::string_view kGangParameters = "yunikorn.apache.org/schedulingPolicyParameters";
inline constexpr std::string_view kPlaceholder = "internal.yunikorn.apache.org/placeholder";
inline constexpr std::string_view kOldPlaceholderAnnotation = "yunikorn.apache.org/placeholder";
inline constexpr std::string_view kOldPlaceholderLabel = "placeholder";
inline constexpr std::string_view kTimeLimit = "rota/time-limit";
inline constexpr std::string_view kFirstVersion = "rota/first-version";  // Rota writes it.

// On the pods of groups. All but the first are other projects'.
inline constexpr std::string_view kGang = "rota/gang";
inline constexpr std::string_view kPluginsGroup = "scheduling.x-k8s.io/pod-group";
inline constexpr std::string_view kVolcanoGroup = "scheduling.k8s.io/group-name";
inline constexpr std::string_view kVolcanoTask = "volcano.sh/task-spec";
inline constexpr std::string_view kKueueGroup = "kueue.x-k8s.io/pod-group-name";
inline constexpr std::string_view kKueueCount = "kueue.x-k8s.io/pod-group-total-count";
inline constexpr std::string_view kKueueQueue = "kueue.x-k8s.io/queue-name";
inline constexpr std::string_view kRequiredTopology = "kueue.x-k8s.io/podset-required-topology";
inline constexpr std::string_view kPreferredTopology = "kueue.x-k8s.io/podset-preferred-topology";
inline constexpr std::string_view kSliceTopology = "kueue.x-k8s.io/podset-slice-required-topology";
inline constexpr std::string_view kSliceSize = "kueue.x-k8s.io/podset-slice-size";
inline constexpr std::string_view kSliceConstraints = "kueue.x-k8s.io/podset-slice-required-topology-constraints";
inline constexpr std::string_view kSetName = "kueue.x-k8s.io/podset-group-name";
inline constexpr std::string_view kJobSet = "jobset.sigs.k8s.io/jobset-name";
inline constexpr std::string_view kReplicatedJob = "jobset.sigs.k8s.io/replicatedjob-name";
inline constexpr std::string_view kWorkerSet = "leaderworkerset.sigs.k8s.io/name";
inline constexpr std::string_view kWorkerIndex = "leaderworkerset.sigs.k8s.io/worker-index";

// On the ConfigMaps.
inline constexpr std::string_view kChangeCause = "kubernetes.io/change-cause";
inline constexpr std::string_view kChangedBy = "rota/changed-by";  // The webhook writes it.

// On namespaces.
inline constexpr std::string_view kNamespaceQuota = "yunikorn.apache.org/namespace.quota";
inline constexpr std::string_view kNamespaceMaxCpu = "yunikorn.apache.org/namespace.max.cpu";
inline constexpr std::string_view kNamespaceMaxMemory = "yunikorn.apache.org/namespace.max.memory";
inline constexpr std::string_view kNamespaceGuaranteed = "yunikorn.apache.org/namespace.guaranteed";
inline constexpr std::string_view kNamespaceMaxApps = "yunikorn.apache.org/namespace.maxApps";
inline constexpr std::string_view kParentQueue = "yunikorn.apache.org/parentqueue";
inline constexpr std::string_view kNamespaceEnabled = "yunikorn.apache.org/namespace.enableYuniKorn";
inline constexpr std::string_view kNamespaceGeneratesIds = "yunikorn.apache.org/namespace.generateAppId";

}  // namespace rota::keys
