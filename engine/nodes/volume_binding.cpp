#include "engine/nodes/volume_binding.h"

#include <fmt/core.h>

#include "engine/nodes/volume_rules.h"

namespace rota {
namespace {

VolumeProgress failed(std::string why) { return {.failure = std::move(why)}; }

ClaimReference reference_to(const ClaimObject& claim) {
  return {claim.meta.name_space, claim.meta.name, claim.meta.uid};
}

VolumeProgress once_bound(const ClaimObject& claim, const NodeSpec& node, const Catalog& catalog) {
  const auto* volume = catalog.find<VolumeObject>(claim.volume_name);
  if (volume == nullptr) return {};  // Its watch is behind the claims'.
  if (admits(*volume, node)) return {.bound = true};
  return failed(fmt::format("claim {} was bound to volume {}, which node {} cannot reach", claim.meta.name,
                            claim.volume_name, node.name));
}

VolumeProgress while_provisioning(const ClaimObject& claim, const NodeSpec& node, bool written) {
  const std::string_view selected = selected_node(claim);
  if (selected == node.name) return {};
  if (!selected.empty()) {
    return failed(fmt::format("claim {} is being provisioned for node {}", claim.meta.name, selected));
  }
  if (written)
    return failed(fmt::format("the provisioner gave up on claim {} for node {}", claim.meta.name, node.name));
  return {.writes = {SelectNode{reference_to(claim), claim.meta.version, node.name}}};
}

VolumeProgress while_binding(const ClaimObject& claim, const std::string& name, const Catalog& catalog, bool written) {
  const auto* volume = catalog.find<VolumeObject>(name);
  if (volume == nullptr || volume->meta.deleting) return failed(fmt::format("volume {} was deleted", name));
  if (is_claimed_by(*volume, claim)) return {};
  if (volume->claim) return failed(fmt::format("volume {} went to another claim", name));
  if (written) return failed(fmt::format("volume {} is no longer set aside for claim {}", name, claim.meta.name));
  return {.writes = {BindVolume{name, volume->meta.version, reference_to(claim)}}};
}

VolumeProgress progress_of(const VolumeChoice& choice, const Pod& pod, const Catalog& catalog, bool written) {
  const auto* claim = catalog.find<ClaimObject>(Catalog::key(pod.spec.name_space, choice.claim));
  if (claim == nullptr || claim->meta.deleting) return failed(fmt::format("claim {} was deleted", choice.claim));
  if (is_bound(*claim)) return once_bound(*claim, pod.node->spec, catalog);
  if (!claim->volume_name.empty()) return {};  // The volume controller is about to finish.
  return choice.volume.empty() ? while_provisioning(*claim, pod.node->spec, written)
                               : while_binding(*claim, choice.volume, catalog, written);
}

}  // namespace

VolumeProgress volume_progress(const Pod& pod, const Catalog& catalog, bool written) {
  VolumeProgress all{.bound = true};
  for (const VolumeChoice& choice : pod.volume_plan->choices) {
    VolumeProgress one = progress_of(choice, pod, catalog, written);
    if (!one.failure.empty()) return one;
    all.bound = all.bound && one.bound;
    for (Action& write : one.writes) all.writes.push_back(std::move(write));
  }
  return all;
}

}  // namespace rota
