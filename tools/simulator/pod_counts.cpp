#include "tools/simulator/pod_counts.h"

#include <algorithm>

namespace rota::simulated {
namespace {

std::int64_t pods_in_all(const JobManifest& job) { return job.completions.value_or(job.parallelism); }

std::int64_t count_pods(const Manifest& manifest, std::int64_t (*pods_of_job)(const JobManifest&)) {
  const auto count = [pods_of_job](const JobManifest& job) { return std::max<std::int64_t>(pods_of_job(job), 1); };
  if (std::holds_alternative<PodManifest>(manifest)) return 1;
  if (const auto* job = std::get_if<JobManifest>(&manifest)) return count(*job);
  if (const auto* deployment = std::get_if<DeploymentManifest>(&manifest)) return deployment->replicas;
  if (const auto* workers = std::get_if<WorkerSetManifest>(&manifest)) return workers->replicas * workers->size;
  std::int64_t pods = 0;
  if (const auto* set = std::get_if<JobSetManifest>(&manifest)) {
    for (const ReplicatedJobManifest& jobs : set->jobs) pods += jobs.replicas * count(jobs.job);
  }
  return pods;
}

}  // namespace

std::int64_t pods_at_once(const JobManifest& job) { return std::min(job.parallelism, pods_in_all(job)); }

std::int64_t first_pods_in(const Manifest& manifest) { return count_pods(manifest, pods_at_once); }

std::int64_t all_pods_in(const Manifest& manifest) { return count_pods(manifest, pods_in_all); }

}  // namespace rota::simulated
