#include "tools/simulator/manifest.h"

#include <utility>

#include "engine/model/overloaded.h"

namespace rota {

const Metadata& metadata_of(const Manifest& manifest) {
  return *std::visit(Overloaded{[](const Object& object) { return &metadata_of(object); },
                                [](const PodManifest& each) { return &each.pod.meta; },
                                [](const JobManifest& each) { return &each.meta; },
                                [](const DeploymentManifest& each) { return &each.meta; },
                                [](const BudgetManifest& each) { return &each.budget.meta; },
                                [](const ClaimManifest& each) { return &each.claim.meta; },
                                [](const StorageClassManifest& each) { return &each.storage_class.meta; }},
                     manifest);
}

Metadata& metadata_of(Manifest& manifest) { return const_cast<Metadata&>(metadata_of(std::as_const(manifest))); }

const PodManifest* pod_of(const Manifest& manifest) {
  if (const auto* job = std::get_if<JobManifest>(&manifest)) return &job->pod;
  if (const auto* deployment = std::get_if<DeploymentManifest>(&manifest)) return &deployment->pod;
  return std::get_if<PodManifest>(&manifest);
}

PodManifest* pod_of(Manifest& manifest) { return const_cast<PodManifest*>(pod_of(std::as_const(manifest))); }

}  // namespace rota
