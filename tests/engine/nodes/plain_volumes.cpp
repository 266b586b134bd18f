#include <algorithm>
#include <set>

#include "tests/engine/nodes/plain_placer.h"

namespace rota {
namespace {

bool reaches(const VolumeObject& volume, const Node& node) {
  return !volume.node_affinity || matches(*volume.node_affinity, node.name(), node.spec.labels);
}

// The random clusters use this one of the four labels.
bool shares_zone(const VolumeObject& volume, const Node& node) {
  const auto wanted = volume.meta.labels.find("topology.kubernetes.io/zone");
  const auto actual = node.spec.labels.find("topology.kubernetes.io/zone");
  return !wanted || !actual ||
         ("__" + std::string(*wanted) + "__").find("__" + std::string(*actual) + "__") != std::string::npos;
}

bool can_provision(const Catalog& catalog, const ClaimObject& claim, const Node& node) {
  const StorageClassObject& kind = *catalog.find<StorageClassObject>(claim.storage_class);
  if (kind.provisioner == "kubernetes.io/no-provisioner") return false;
  if (kind.allowed_topologies && !matches(*kind.allowed_topologies, node.name(), node.spec.labels)) return false;
  const auto* driver = catalog.find<CsiDriverObject>(kind.provisioner);
  if (driver == nullptr || !driver->reports_capacity) return true;
  return std::ranges::any_of(catalog.all<StorageCapacityObject>(), [&](const auto& entry) {
    const StorageCapacityObject& capacity = entry.second;
    return capacity.storage_class == claim.storage_class && capacity.largest_volume >= claim.size &&
           capacity.node_topology && matches(*capacity.node_topology, node.spec.labels);
  });
}

// The volume's name, which is empty if one is to be provisioned.
std::optional<std::string> volume_for(const PlainCluster& cluster, const ClaimObject& claim, const Node& node,
                                      const std::vector<VolumeChoice>& chosen) {
  std::set<std::string> taken;
  std::set<std::pair<std::string, std::string>> own_promises;
  for (const VolumeChoice& choice : chosen) taken.insert(choice.volume);
  for (const Placed& other : cluster.placed) {
    for (const VolumeChoice& promise : other.promised) {
      taken.insert(promise.volume);
      if (promise.claim == claim.meta.name && other.pod->spec.name_space == claim.meta.name_space) {
        own_promises.emplace(promise.volume, other.node->name());
      }
    }
  }
  const auto [promised_volume, promised_node] =
      own_promises.empty() ? std::pair<std::string, std::string>() : *own_promises.begin();
  const auto provisioned = can_provision(*cluster.catalog, claim, node) ? std::optional<std::string>("") : std::nullopt;
  std::string_view selected = claim.meta.annotations.get("volume.kubernetes.io/selected-node");
  if (selected.empty() && promised_volume.empty()) selected = promised_node;
  if (!selected.empty()) return selected == node.name() ? provisioned : std::nullopt;

  const VolumeObject* promised = nullptr;
  const VolumeObject* smallest = nullptr;
  for (const auto& [name, volume] : cluster.catalog->all<VolumeObject>()) {
    if (volume.storage_class != claim.storage_class || volume.volume_mode != claim.volume_mode) continue;
    if (volume.size < claim.size || volume.meta.deleting) continue;
    if (volume.claim) {
      if (volume.claim->name != claim.meta.name || volume.claim->name_space != claim.meta.name_space) continue;
      return reaches(volume, node) ? std::optional(name) : std::nullopt;
    }
    if (name == promised_volume) promised = &volume;
    if (!volume.available || taken.contains(name) || !reaches(volume, node)) continue;
    if (claim.selector && !matches(*claim.selector, volume.meta.labels)) continue;
    if (!std::ranges::includes(volume.access_modes, claim.access_modes)) continue;
    if (smallest == nullptr || volume.size < smallest->size) smallest = &volume;
  }
  if (promised != nullptr) return reaches(*promised, node) ? std::optional(promised->meta.name) : std::nullopt;
  return smallest != nullptr ? smallest->meta.name : provisioned;
}

// As pairs of a driver and what identifies the volume.
void add_attachables(const Catalog& catalog, const Pod& pod, std::set<std::pair<std::string, std::string>>& volumes) {
  for (const ClaimUse& use : *pod.spec.claims) {
    const std::string key = pod.spec.name_space + '/' + use.name;
    const auto* claim = catalog.find<ClaimObject>(key);
    if (claim == nullptr) continue;
    if (const auto* volume = catalog.find<VolumeObject>(claim->volume_name)) {
      volumes.emplace(volume->csi_driver, volume->csi_handle);
    } else if (const auto* kind = catalog.find<StorageClassObject>(claim->storage_class)) {
      volumes.emplace(kind->provisioner, key);
    }
  }
}

bool can_attach(const PlainCluster& cluster, const Pod& pod, const Node& node) {
  const Catalog& catalog = *cluster.catalog;
  const auto* csi_node = catalog.find<CsiNodeObject>(node.name());
  if (csi_node == nullptr) return true;
  std::set<std::pair<std::string, std::string>> brought;
  std::set<std::pair<std::string, std::string>> used;
  add_attachables(catalog, pod, brought);
  for (const Placed& other : cluster.placed) {
    if (other.node == &node) add_attachables(catalog, *other.pod, used);
  }
  for (const auto& volume : used) brought.erase(volume);
  for (const auto& [name, attachment] : catalog.all<AttachmentObject>()) {
    const auto* volume = catalog.find<VolumeObject>(attachment.volume_name);
    if (attachment.node_name == node.name() && volume != nullptr && !volume->csi_driver.empty()) {
      used.emplace(attachment.driver, volume->csi_handle);
    }
  }
  return std::ranges::none_of(csi_node->limits, [&](const AttachLimit& limit) {
    const auto of_driver = [&](const auto& volume) { return volume.first == limit.driver; };
    const auto added = std::ranges::count_if(brought, of_driver);
    return added > 0 && added + std::ranges::count_if(used, of_driver) > limit.count;
  });
}

bool is_used(const PlainCluster& cluster, const ClaimObject& claim) {
  return std::ranges::any_of(cluster.placed, [&](const Placed& other) {
    return other.pod->spec.name_space == claim.meta.name_space &&
           std::ranges::count(*other.pod->spec.claims, claim.meta.name, &ClaimUse::name) > 0;
  });
}

}  // namespace

PlainVolumes plain_volumes(const PlainCluster& cluster, const Pod& pod, const Node& node) {
  if (pod.spec.claims->empty()) return {};
  const Catalog& catalog = *cluster.catalog;
  PlainVolumes result{.free = can_attach(cluster, pod, node)};
  std::vector<const ClaimObject*> unbound;
  for (const ClaimUse& use : *pod.spec.claims) {
    const auto* claim = catalog.find<ClaimObject>(pod.spec.name_space + '/' + use.name);
    if (claim == nullptr || claim->meta.deleting) return {.usable = false};
    if (std::ranges::count(claim->access_modes, "ReadWriteOncePod") > 0 && is_used(cluster, *claim))
      result.free = false;
    if (claim->volume_name.empty()) {
      const auto* kind = catalog.find<StorageClassObject>(claim->storage_class);
      if (kind == nullptr || !kind->waits_for_consumer) return {.usable = false};
      unbound.push_back(claim);
      continue;
    }
    const auto* volume = catalog.find<VolumeObject>(claim->volume_name);
    const bool completed = claim->meta.annotations.find("pv.kubernetes.io/bind-completed").has_value();
    if (!completed || volume == nullptr || !reaches(*volume, node) || !shares_zone(*volume, node)) {
      return {.usable = false};
    }
  }
  std::ranges::stable_sort(unbound, {}, &ClaimObject::size);
  for (const ClaimObject* claim : unbound) {
    const std::optional<std::string> volume = volume_for(cluster, *claim, node, result.choices);
    if (!volume) return {.usable = false};
    result.choices.push_back({claim->meta.name, *volume});
  }
  return result;
}

}  // namespace rota
