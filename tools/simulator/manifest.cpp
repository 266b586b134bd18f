#include "tools/simulator/manifest.h"

#include <utility>

#include "engine/model/overloaded.h"

namespace rota {

const Metadata& metadata_of(const Manifest& manifest) {
  return *std::visit(
      Overloaded{
          [](const Object& object) { return &metadata_of(object); },
          [](const PodManifest& each) { return &each.pod.meta; },
          [](const OneOf<JobManifest, JobSetManifest, WorkerSetManifest> auto& each) { return &each.object.meta; },
          [](const OneOf<DeploymentManifest, ClaimTemplateManifest> auto& each) { return &each.meta; },
          [](const BudgetManifest& each) { return &each.budget.meta; },
          [](const ClaimManifest& each) { return &each.claim.meta; },
          [](const StorageClassManifest& each) { return &each.storage_class.meta; }},
      manifest);
}

Metadata& metadata_of(Manifest& manifest) { return const_cast<Metadata&>(metadata_of(std::as_const(manifest))); }

std::vector<const PodManifest*> pods_of(const Manifest& manifest) {
  if (const auto* pod = std::get_if<PodManifest>(&manifest)) return {pod};
  if (const auto* job = std::get_if<JobManifest>(&manifest)) return {&job->pod};
  if (const auto* deployment = std::get_if<DeploymentManifest>(&manifest)) return {&deployment->pod};
  if (const auto* set = std::get_if<WorkerSetManifest>(&manifest)) return {&set->leader, &set->worker};
  std::vector<const PodManifest*> pods;
  if (const auto* set = std::get_if<JobSetManifest>(&manifest)) {
    for (const ReplicatedJobManifest& each : set->jobs) pods.push_back(&each.job.pod);
  }
  return pods;
}

const PodManifest* pod_of(const Manifest& manifest) {
  const std::vector<const PodManifest*> pods = pods_of(manifest);
  return pods.empty() ? nullptr : pods.front();
}

PodManifest* pod_of(Manifest& manifest) { return const_cast<PodManifest*>(pod_of(std::as_const(manifest))); }

}  // namespace rota
