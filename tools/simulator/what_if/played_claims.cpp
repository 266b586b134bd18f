#include "tools/simulator/what_if/played_claims.h"

#include <fmt/core.h>

#include "engine/model/catalog.h"

namespace rota::what_if {
namespace {

std::string full_name(const DeviceChoice& choice) { return choice.driver + '/' + choice.pool + '/' + choice.device; }

}  // namespace

void PlayedClaims::attach(std::vector<RecordedClaim>& claims, PodObject& pod, PodIndex index) {
  if (claims.empty()) return;
  PodDevices devices = *pod.devices;
  for (RecordedClaim& claim : claims) {
    const std::string entry = fmt::format("claim-{}", &claim - claims.data());
    if (!claim.is_shared) claim.name = fmt::format("{}-{}-{}", pod.meta.name, entry, index);
    if (claim.body.is_extended) {
      devices.extended_claim = claim.name;
    } else {
      devices.claims.push_back({.name = entry, .claim = claim.name});
    }
  }
  pod.devices = Shared(std::move(devices));
}

void PlayedClaims::make(const std::vector<RecordedClaim>& claims, const PodObject& pod) {
  for (const RecordedClaim& claim : claims) {
    Metadata meta{.name = claim.name, .name_space = pod.meta.name_space};
    const auto* old = std::get_if<ResourceClaimObject>(cluster_.find(Kind::ResourceClaim, meta.name_space, meta.name));
    if (old != nullptr && (old->body->allocation || !claim.body.allocation)) continue;
    if (!claim.is_shared) meta.owners = Shared(std::vector<Owner>{{"Pod", pod.meta.name, pod.meta.uid, true}});
    ResourceClaimBody body = claim.body;
    if (body.allocation) allocate(body, Catalog::key(meta.name_space, meta.name), pod);
    // A sharer that came first may have asked in other words.
    if (old != nullptr) body.requests = old->body->requests;
    cluster_.submit(
        Object(ResourceClaimObject{std::move(meta), std::make_shared<const ResourceClaimBody>(std::move(body))}));
  }
}

void PlayedClaims::allocate(ResourceClaimBody& claim, const std::string& key, const PodObject& pod) {
  for (DeviceChoice& choice : claim.allocation->results) {
    choice.pool = pod.node_name;
    if (!choice.consumed.empty()) {
      choice.share_id = key;
      continue;
    }
    const std::string stem = choice.device;
    int number = 0;
    do {
      choice.device = stem + std::to_string(number++);
    } while (taken_.contains(full_name(choice)));
    taken_.insert(held_[key].emplace_back(full_name(choice)));
  }
  claim.allocation->node_selector = {{NodeSelectorTerm{.fields = {{"metadata.name", Operator::In, {pod.node_name}}}}}};
  claim.finalizers = {std::string(kClaimFinalizer)};
  claim.reserved_for = {{"", "pods", pod.meta.name, pod.meta.uid}};
}

void PlayedClaims::release(const std::string& key) {
  if (const auto held = held_.extract(key)) {
    for (const std::string& device : held.mapped()) taken_.erase(taken_.find(device));
  }
}

void PlayedClaims::observe(const ResourceClaimObject& claim, bool gone) {
  const std::string key = Catalog::key(claim.meta.name_space, claim.meta.name);
  release(key);
  if (gone || !claim.body->allocation) return;
  for (const DeviceChoice& choice : claim.body->allocation->results)
    taken_.insert(held_[key].emplace_back(full_name(choice)));
}

}  // namespace rota::what_if
