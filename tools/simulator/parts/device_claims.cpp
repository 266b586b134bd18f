#include "tools/simulator/parts/device_claims.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota::simulated {
namespace {

// A file's claims come before the pods that own or hold them, and must not be taken for orphans meanwhile.
constexpr Duration kWaitForPods = std::chrono::milliseconds(1);

bool is_done(const PodObject& pod) { return has_ended(pod) || (pod.meta.deleting && pod.node_name.empty()); }

bool is_a_pod(const ClaimConsumer& consumer) { return consumer.api_group.empty() && consumer.resource == "pods"; }

bool is_protected(const ResourceClaimBody& claim) { return std::ranges::count(claim.finalizers, kClaimFinalizer) > 0; }

const Owner* owning_pod(const Metadata& claim) {
  const auto found =
      std::ranges::find_if(*claim.owners, [](const Owner& owner) { return owner.controller && owner.kind == "Pod"; });
  return found == claim.owners->end() ? nullptr : &*found;
}

}  // namespace

void rewrite_claim(Store& store, const std::string& key, ResourceClaimBody body) {
  const ResourceClaimObject& old = *store.find<ResourceClaimObject>(key);
  if (old.meta.deleting && body.finalizers.empty()) return store.erase(Kind::ResourceClaim, key);
  if (body == *old.body) return;
  store.modify<ResourceClaimObject>(key, [&](ResourceClaimObject& claim) {
    claim.body = std::make_shared<const ResourceClaimBody>(std::move(body));
  });
}

std::optional<std::string> DeviceClaims::submit(ResourceClaimObject claim) {
  const std::string key = key_of(claim.meta);
  if (!claim.meta.owners->empty() || !claim.body->reserved_for.empty()) queue_claim(key, kWaitForPods);
  const auto* old = store_->find<ResourceClaimObject>(key);
  if (old == nullptr) {
    store_->put(std::move(claim));
    return std::nullopt;
  }
  const ResourceClaimBody& before = *old->body;
  ResourceClaimBody body = *claim.body;
  if (body.requests != before.requests || body.constraints != before.constraints || body.config != before.config) {
    return fmt::format("the spec of the ResourceClaim {} cannot be changed", key);
  }
  if (before.allocation) {
    if (body.allocation && body.allocation != before.allocation) {
      return fmt::format("the allocation of the ResourceClaim {} cannot be changed", key);
    }
    body.allocation = before.allocation;
    if (body.reserved_for.empty()) body.reserved_for = before.reserved_for;
  }
  if (is_protected(before) && !is_protected(body)) body.finalizers.emplace_back(kClaimFinalizer);
  rewrite_claim(*store_, key, std::move(body));
  return std::nullopt;
}

void DeviceClaims::submit(ClaimTemplateManifest manifest) {
  store_->stamp(manifest.meta);
  const std::string key = key_of(manifest.meta);
  templates_[key] = std::move(manifest.claim);
  if (const auto pods = awaiting_.extract(key)) {
    for (const std::string& pod : pods.mapped()) queue_pod(pod);
  }
}

void DeviceClaims::observe(const PodObject& pod, bool gone) {
  if (!pod.devices || pod.devices->claims.empty()) return;
  if (!gone && !is_done(pod)) return queue_pod(key_of(pod.meta));
  for (const DeviceClaimUse& use : pod.devices->claims) {
    if (!use.claim.empty()) queue_claim(Catalog::key(pod.meta.name_space, use.claim));
  }
}

void DeviceClaims::observe(const ResourceClaimObject& claim, bool gone) {
  if (!gone) return queue_claim(key_of(claim.meta));
  if (const Owner* owner = owning_pod(claim.meta)) queue_pod(Catalog::key(claim.meta.name_space, owner->name));
}

void DeviceClaims::observe(const NamespaceObject& name_space, bool gone) {
  if (gone || !name_space.meta.deleting) return;
  const std::string prefix = Catalog::key(name_space.meta.name, "");
  std::erase_if(templates_, [&prefix](const auto& each) { return each.first.starts_with(prefix); });
}

void DeviceClaims::queue_pod(const std::string& key) {
  if (queued_pods_.insert(key).second) calendar_->at(calendar_->now() + delay_, [this, key] { sync_pod(key); });
}

void DeviceClaims::queue_claim(const std::string& key, Duration wait) {
  if (!queued_claims_.insert(key).second) return;
  calendar_->at(calendar_->now() + std::max(delay_, wait), [this, key] { sync_claim(key); });
}

void DeviceClaims::sync_pod(const std::string& key) {
  queued_pods_.erase(key);
  const PodObject* pod = store_->find_pod(key);
  if (pod == nullptr || pod->meta.deleting || has_ended(*pod)) return;
  PodDevices devices = *pod->devices;
  for (DeviceClaimUse& use : devices.claims) {
    if (use.is_waived) continue;
    const std::string claim_key = Catalog::key(pod->meta.name_space, use.claim);
    const auto* claim = store_->find<ResourceClaimObject>(claim_key);
    const Owner* owner = claim == nullptr ? nullptr : owning_pod(claim->meta);
    if (!use.template_name.empty() && (owner == nullptr || owner->uid != pod->meta.uid)) {
      use.claim = make_claim(pod->meta, use);
    } else if (claim != nullptr) {
      reserve(claim_key, *pod);
    }
  }
  if (devices == *pod->devices) return;
  store_->modify<PodObject>(key, [&](PodObject& changed) { changed.devices = Shared(std::move(devices)); });
}

std::string DeviceClaims::make_claim(const Metadata& pod, const DeviceClaimUse& use) {
  const std::string source = Catalog::key(pod.name_space, use.template_name);
  const auto found = templates_.find(source);
  if (found == templates_.end()) {
    awaiting_[source].insert(key_of(pod));
    return "";
  }
  ResourceClaimObject claim = found->second;
  claim.meta.owners = Shared(std::vector<Owner>{{"Pod", pod.name, pod.uid, true}});
  claim.meta.name = pod.name + '-' + use.name;
  for (int again = 1; store_->find_entry(Kind::ResourceClaim, key_of(claim.meta)) != nullptr; ++again) {
    claim.meta.name = fmt::format("{}-{}-{}", pod.name, use.name, again);
  }
  std::string name = claim.meta.name;
  store_->put(std::move(claim));
  return name;
}

// For a pod that came with its node. And an entry that a file gave without a UID means the pod of that name.
void DeviceClaims::reserve(const std::string& claim_key, const PodObject& pod) {
  const ResourceClaimObject& claim = *store_->find<ResourceClaimObject>(claim_key);
  const std::vector<ClaimConsumer>& consumers = claim.body->reserved_for;
  if (!claim.body->allocation || std::ranges::count(consumers, pod.meta.uid, &ClaimConsumer::uid) > 0) return;
  ResourceClaimBody body = *claim.body;
  const bool was_named = std::erase(body.reserved_for, ClaimConsumer{"", "pods", pod.meta.name, ""}) > 0;
  const bool may_add = !pod.node_name.empty() && !claim.meta.deleting && consumers.size() < kMostUsersOfClaim;
  if (!was_named && !may_add) return;
  body.reserved_for.push_back({"", "pods", pod.meta.name, pod.meta.uid});
  rewrite_claim(*store_, claim_key, std::move(body));
}

bool DeviceClaims::is_at_work(const std::string& name_space, const std::string& name, const std::string& uid) const {
  const PodObject* pod = store_->find_pod(Catalog::key(name_space, name));
  return pod != nullptr && (uid.empty() || pod->meta.uid == uid) && !is_done(*pod);
}

// An allocation is cleared only under the finalizer, and only as its last consumer or the claim goes. Any other stays.
void DeviceClaims::sync_claim(const std::string& key) {
  queued_claims_.erase(key);
  const auto* claim = store_->find<ResourceClaimObject>(key);
  if (claim == nullptr) return;
  const Metadata meta = claim->meta;
  ResourceClaimBody body = *claim->body;
  const auto left = std::erase_if(body.reserved_for, [&](const ClaimConsumer& each) {
    return is_a_pod(each) && !is_at_work(meta.name_space, each.name, each.uid);
  });
  const bool is_unused = body.reserved_for.empty();
  const bool is_freed = is_unused && is_protected(body) && (left > 0 || meta.deleting);
  if (is_freed) body.allocation.reset();
  rewrite_claim(*store_, key, body);
  if (is_freed) {
    std::erase(body.finalizers, kClaimFinalizer);
    rewrite_claim(*store_, key, std::move(body));
  }
  const Owner* owner = owning_pod(meta);
  if (is_unused && owner != nullptr && !is_at_work(meta.name_space, owner->name, owner->uid)) {
    store_->remove(Kind::ResourceClaim, key);
  }
}

}  // namespace rota::simulated
