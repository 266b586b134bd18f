#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/model/objects.h"

// What the built-in cluster reads of a manifest: the scheduler's objects, plus what only the cluster cares about.

namespace rota {

// On the pods of a Deployment. It changes when their template does.
inline constexpr std::string_view kTemplateHashLabel = "pod-template-hash";

// The scheduler never reads one, so it has no Kind.
inline constexpr std::string_view kClaimTemplateKind = "ResourceClaimTemplate";

struct ClaimManifest {
  ClaimObject claim;
  bool names_class = false;  // If not, it gets the default StorageClass.
};

// How a pod behaves. All copies of one manifest share it.
struct Conduct {
  std::optional<Duration> run_for;  // Unset is for ever.
  bool fails = false;
  Shared<PodEnd> end;  // What its kubelet reports after `run_for`, or without that when it is deleted.
  std::optional<Duration> grace;
  bool has_finalizers = false;
  bool states_priority = false;
  Duration age{};                               // It was created this long before the cluster gets it.
  std::vector<ClaimManifest> ephemeral_claims;  // Each is named like its volume.
};

struct PodManifest {
  PodObject pod;
  Shared<Conduct> conduct;
};

struct JobManifest {
  JobObject object;
  PodManifest pod;
  std::int64_t parallelism = 1;
  std::optional<std::int64_t> completions;
  std::int64_t backoff_limit = 6;
  bool indexed = false;
  bool suspended = false;
  std::optional<Duration> active_deadline;
  std::optional<Duration> time_to_live;
};

struct JobDependency {
  std::size_t place = 0;       // Of an earlier replicated job.
  bool must_complete = false;  // Otherwise it is enough that it is ready.
};

struct ReplicatedJobManifest {
  std::string name;
  JobManifest job;
  std::int64_t replicas = 1;
  std::vector<JobDependency> dependencies;  // Under InOrder, that is the one before it.
  bool counts_for_success = true;
};

struct JobSetManifest {
  JobSetObject object;
  std::vector<ReplicatedJobManifest> jobs;  // At least one.
  std::int64_t max_restarts = 0;
  bool succeeds_with_any = false;
  bool suspended = false;
  std::optional<Duration> time_to_live;
};

struct WorkerSetManifest {
  LeaderWorkerSetObject object;
  PodManifest leader;
  PodManifest worker;
  std::string revision;  // It changes when the templates or the size do.
  std::int64_t replicas = 1;
  std::int64_t size = 1;
  bool waits_for_bound_leader = false;
  bool waits_for_ready_leader = false;
  bool recreates_groups = true;
};

struct DeploymentManifest {
  Metadata meta;
  PodManifest pod;
  std::int64_t replicas = 1;
};

struct PodQuantity {
  std::int64_t value = 0;
  bool percent = false;
};

struct BudgetManifest {
  DisruptionBudgetObject budget;
  std::optional<PodQuantity> min_available;
  std::optional<PodQuantity> max_unavailable;
};

struct ClaimTemplateManifest {
  Metadata meta;
  ResourceClaimObject claim;  // What it makes.
};

struct StorageClassManifest {
  StorageClassObject storage_class;
  bool is_default = false;
};

// Object stands for the kinds that need nothing more.
using Manifest = std::variant<Object, PodManifest, JobManifest, DeploymentManifest, BudgetManifest, ClaimManifest,
                              StorageClassManifest, JobSetManifest, WorkerSetManifest, ClaimTemplateManifest>;

const Metadata& metadata_of(const Manifest& manifest);
Metadata& metadata_of(Manifest& manifest);

// The pod itself, or a workload's templates. None for other kinds.
std::vector<const PodManifest*> pods_of(const Manifest& manifest);
// The first of those, or null.
const PodManifest* pod_of(const Manifest& manifest);
PodManifest* pod_of(Manifest& manifest);

}  // namespace rota
