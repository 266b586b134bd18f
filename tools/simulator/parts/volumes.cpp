#include "tools/simulator/parts/volumes.h"

namespace rota::simulated {
namespace {

constexpr std::string_view kNoProvisioner = "kubernetes.io/no-provisioner";

bool is_bound(const ClaimObject& claim) {
  return !claim.volume_name.empty() && claim.meta.annotations.find(kBindCompleted);
}

bool is_promised_to(const VolumeObject& volume, const ClaimObject& claim) {
  const auto& named = volume.claim;
  return named && named->name_space == claim.meta.name_space && named->name == claim.meta.name &&
         (named->uid.empty() || named->uid == claim.meta.uid);
}

bool could_serve(const VolumeObject& volume, const ClaimObject& claim) {
  const auto is_offered = [&](const std::string& mode) { return std::ranges::count(volume.access_modes, mode) > 0; };
  return volume.available && volume.storage_class == claim.storage_class && volume.volume_mode == claim.volume_mode &&
         volume.attributes_class == claim.attributes_class && volume.size >= claim.size &&
         std::ranges::all_of(claim.access_modes, is_offered) &&
         (!claim.selector || matches(*claim.selector, volume.meta.labels));
}

std::string provisioned_name(const ClaimObject& claim) { return "pvc-" + claim.meta.uid; }

// A new volume is in the node's zone, or on the node itself if that is in none.
NodeSelector place_of(const NodeObject& node) {
  std::string key = "topology.kubernetes.io/zone";
  if (!node.meta.labels.find(key)) key = kHostnameLabel;
  return {{NodeSelectorTerm{.expressions = {{key, Operator::In, {std::string(node.meta.labels.get(key))}}}}}};
}

}  // namespace

void annotate(Metadata& meta, std::string_view key, std::string_view value) {
  meta.annotations = meta.annotations.merged_with({{std::string(key), std::string(value)}});
}

void Volumes::submit(ClaimManifest manifest) {
  ClaimObject& claim = manifest.claim;
  if (const auto* old = store_->find<ClaimObject>(key_of(claim.meta))) {
    claim.storage_class = old->storage_class;
    claim.meta.annotations = old->meta.annotations.merged_with(claim.meta.annotations);
    if (!old->volume_name.empty()) claim.volume_name = old->volume_name;
  } else if (!manifest.names_class) {
    claim.storage_class = default_class_;
  }
  store_->put(std::move(claim));
}

void Volumes::submit(VolumeObject volume) {
  const auto* old = store_->find<VolumeObject>(volume.meta.name);
  if (old != nullptr && !volume.claim) volume.claim = old->claim;
  volume.available = !volume.claim;
  store_->put(std::move(volume));
}

void Volumes::submit(const StorageClassManifest& manifest) {
  const std::string& name = manifest.storage_class.meta.name;
  if (default_class_ == name) default_class_.clear();
  if (manifest.is_default) default_class_ = name;
  store_->put(manifest.storage_class);
}

void Volumes::observe(const PodObject& pod, bool gone) {
  if (pod.claims->empty()) return;
  const bool is_live = !gone && !has_ended(pod);
  if (is_live && !pod.meta.deleting) create_ephemeral_claims(pod);
  if (pod.node_name.empty()) return;
  for (const ClaimUse& use : *pod.claims) {
    const std::string key = Catalog::key(pod.meta.name_space, use.name);
    std::set<std::string>& users = users_[key];
    users.insert(pod.meta.uid);
    if (!is_live) users.erase(pod.meta.uid);
    if (!users.empty()) continue;
    users_.erase(key);
    sync_claim(key);
  }
}

void Volumes::observe(const ClaimObject& claim, bool gone) {
  if (!gone) return sync_claim(key_of(claim.meta));
  unbound_.erase(key_of(claim.meta));
  store_->erase(Kind::Volume, provisioned_name(claim));
}

void Volumes::observe(const VolumeObject& volume, bool gone) {
  available_[volume.storage_class].erase({volume.size, volume.meta.name});
  if (volume.claim) {
    const std::string key = Catalog::key(volume.claim->name_space, volume.claim->name);
    if (gone) {
      promised_.erase(key);
      return;
    }
    promised_[key] = volume.meta.name;
    return sync_claim(key);
  }
  if (gone) return;
  available_[volume.storage_class].emplace(volume.size, volume.meta.name);
  const auto taker = std::ranges::find_if(unbound_, [&](const std::string& key) {
    const auto* claim = store_->find<ClaimObject>(key);
    if (claim == nullptr) return false;
    return claim->volume_name.empty() ? could_serve(volume, *claim) : claim->volume_name == volume.meta.name;
  });
  if (taker != unbound_.end()) sync_claim(std::string(*taker));
}

void Volumes::observe(const StorageClassObject& storage_class, bool gone) {
  if (gone && default_class_ == storage_class.meta.name) default_class_.clear();
  for (const std::string& key : std::exchange(unbound_, {})) sync_claim(key);
}

void Volumes::create_ephemeral_claims(const PodObject& pod) {
  const Store::Entry* entry = store_->find_entry(Kind::Pod, key_of(pod.meta));
  if (entry == nullptr || metadata_of(entry->object).uid != pod.meta.uid) return;
  for (ClaimManifest manifest : entry->conduct->ephemeral_claims) {
    Metadata& meta = manifest.claim.meta;
    meta.name = pod.meta.name + '-' + meta.name;
    meta.owners = Shared(std::vector<Owner>{{"Pod", pod.meta.name, pod.meta.uid, true}});
    if (store_->find_entry(Kind::Claim, key_of(meta)) == nullptr) submit(std::move(manifest));
  }
}

void Volumes::sync_claim(const std::string& key) {
  unbound_.erase(key);
  const auto* claim = store_->find<ClaimObject>(key);
  if (claim == nullptr) return;
  if (claim->meta.deleting && !users_.contains(key)) return store_->erase(Kind::Claim, key);
  if (claim->meta.deleting || is_bound(*claim)) return;

  const auto* storage_class = store_->find<StorageClassObject>(claim->storage_class);
  const bool waits = storage_class != nullptr && storage_class->waits_for_consumer;
  if (const VolumeObject* volume = volume_for(*claim, !waits)) return bind(*claim, volume->meta.name);
  if (waits && claim->volume_name.empty() && !claim->meta.annotations.find(kSelectedNode)) return;

  if (storage_class == nullptr || storage_class->provisioner == kNoProvisioner || !claim->volume_name.empty()) {
    if (!waits || !claim->volume_name.empty()) unbound_.insert(key);
  } else if (provisioning_.insert(claim->meta.uid).second) {
    calendar_->at(calendar_->now() + kProvisioningTime, [this, key, uid = claim->meta.uid] { provision(key, uid); });
  }
}

const VolumeObject* Volumes::volume_for(const ClaimObject& claim, bool may_choose) const {
  const auto find = [this](const std::string& name) { return store_->find<VolumeObject>(name); };
  if (!claim.volume_name.empty()) {
    const VolumeObject* volume = find(claim.volume_name);
    return volume != nullptr && (!volume->claim || is_promised_to(*volume, claim)) ? volume : nullptr;
  }
  if (const auto promised = promised_.find(key_of(claim.meta)); promised != promised_.end()) {
    const VolumeObject* volume = find(promised->second);
    if (volume != nullptr && is_promised_to(*volume, claim)) return volume;
  }
  const auto of_class = available_.find(claim.storage_class);
  if (!may_choose || of_class == available_.end()) return nullptr;
  for (auto each = of_class->second.lower_bound({claim.size, ""}); each != of_class->second.end(); ++each) {
    const VolumeObject* volume = find(each->second);
    if (volume != nullptr && could_serve(*volume, claim)) return volume;
  }
  return nullptr;
}

void Volumes::bind(const ClaimObject& claim, const std::string& volume_name) {
  store_->modify<VolumeObject>(volume_name, [&](VolumeObject& volume) {
    volume.claim = ClaimReference{claim.meta.name_space, claim.meta.name, claim.meta.uid};
    volume.available = false;
    available_[volume.storage_class].erase({volume.size, volume_name});
  });
  store_->modify<ClaimObject>(key_of(claim.meta), [&](ClaimObject& bound) {
    bound.volume_name = volume_name;
    annotate(bound.meta, kBindCompleted, "yes");
  });
}

void Volumes::provision(const std::string& key, const std::string& uid) {
  provisioning_.erase(uid);
  const auto* claim = store_->find<ClaimObject>(key);
  if (claim == nullptr || claim->meta.uid != uid || is_bound(*claim)) return;
  const auto* storage_class = store_->find<StorageClassObject>(claim->storage_class);
  if (storage_class == nullptr) return sync_claim(key);

  std::optional<NodeSelector> place = storage_class->allowed_topologies;
  if (const auto selected = claim->meta.annotations.find(kSelectedNode)) {
    const auto* node = store_->find<NodeObject>(*selected);
    if (node == nullptr) {
      // This is how a provisioner asks for another node.
      return store_->modify<ClaimObject>(key, [](ClaimObject& refused) {
        std::vector<Label> others(refused.meta.annotations.begin(), refused.meta.annotations.end());
        std::erase_if(others, [](const Label& each) { return each.key == kSelectedNode; });
        refused.meta.annotations = Labels(std::move(others));
      });
    }
    place = place_of(*node);
  }
  store_->put(VolumeObject{.meta = {.name = provisioned_name(*claim)},
                           .storage_class = claim->storage_class,
                           .volume_mode = claim->volume_mode,
                           .access_modes = claim->access_modes,
                           .size = claim->size,
                           .node_affinity = std::move(place),
                           .claim = ClaimReference{claim->meta.name_space, claim->meta.name, uid},
                           .csi_driver = storage_class->provisioner,
                           .csi_handle = provisioned_name(*claim),
                           .attributes_class = claim->attributes_class});
}

}  // namespace rota::simulated
