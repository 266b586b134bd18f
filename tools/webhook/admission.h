#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/objects/pod_metadata.h"
#include "tools/webhook/policy.h"

// What the webhook decides, apart from how it is asked.

namespace rota {

// Kubernetes lets anyone name these, in any namespace.
inline constexpr std::array<std::string_view, 2> kSystemPriorityClasses{"system-node-critical",
                                                                        "system-cluster-critical"};

struct AdmissionRequest {
  std::string kind;
  std::string operation;  // CREATE, UPDATE, ...
  std::string name_space;
  UserInfo requester;
  // Of a pod, or of a workload's pod template. Only labels and annotations are set, and those in full.
  Metadata pod;
  Metadata old_pod;
  std::string priority_class;
  std::string scheduler_name;
  bool owned_by_daemon_set = false;  // As the object itself claims.
  bool pod_changed = true;           // False for an update that leaves the pod or the template as it was.
};

struct AdmissionVerdict {
  std::string refusal;  // Empty if it is allowed.
  std::vector<std::string> warnings;
  // Each that is set replaces that of the pod or the template.
  std::optional<Labels> labels;
  std::optional<Labels> annotations;
  std::optional<std::string> scheduler_name;
};

// For a pod, or for a workload that has a pod template.
AdmissionVerdict admit_workload(const AdmissionRequest& request, const AdmissionPolicy& policy);

// For a ConfigMap that is being created or updated.
AdmissionVerdict admit_config_map(const ConfigMapObject& map, const AdmissionPolicy& policy);

// The value that its annotation rota/changed-by must have, whatever the request says; unset for none. `before` is null
// for a new one.
std::optional<std::string> stamp_for(const ConfigMapObject* before, const ConfigMapObject& after, std::string_view user,
                                     const AdmissionPolicy& policy);

}  // namespace rota
