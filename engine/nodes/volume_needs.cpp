#include "engine/nodes/volume_needs.h"

#include "engine/nodes/volume_rules.h"

namespace rota {
namespace {

bool is_controlled_by(const ClaimObject& claim, const std::string& pod_uid) {
  return std::ranges::any_of(*claim.meta.owners,
                             [&](const Owner& owner) { return owner.controller && owner.uid == pod_uid; });
}

bool is_for_one_pod(const ClaimObject& claim) {
  return std::ranges::find(claim.access_modes, "ReadWriteOncePod") != claim.access_modes.end();
}

}  // namespace

VolumeNeeds::VolumeNeeds(const VolumeLedger& ledger, const std::string& name_space, const std::vector<ClaimUse>& claims,
                         const std::string& pod_uid)
    : ledger_(ledger), catalog_(ledger.catalog()), version_(ledger.version()) {
  for (const ClaimUse& use : claims) {
    const std::string problem = add(Catalog::key(name_space, use.name), use, pod_uid);
    if (problem.empty()) continue;
    problem_ = "claim " + use.name + ' ' + problem;
    return;
  }
  std::ranges::stable_sort(unbound_, {}, [](const Unbound& each) { return each.claim->size; });
}

std::string VolumeNeeds::add(const std::string& key, const ClaimUse& use, const std::string& pod_uid) {
  const auto* claim = catalog_.find<ClaimObject>(key);
  if (claim == nullptr) return use.ephemeral ? "has not been created for its ephemeral volume yet" : "does not exist";
  if (claim->meta.deleting) return "is being deleted";
  if (use.ephemeral && !is_controlled_by(*claim, pod_uid)) return "was not created for this pod";
  if (conflict_.empty() && is_for_one_pod(*claim) && ledger_.is_in_use(key)) {
    conflict_ = "claim " + use.name + " is ReadWriteOncePod, and another pod uses it";
  }
  if (Attachable volume = attachable(key); !volume.driver.empty()) attachables_.insert(std::move(volume));

  if (is_bound(*claim)) {
    bound_.push_back(catalog_.find<VolumeObject>(claim->volume_name));
    const std::string subject = "is bound to volume " + claim->volume_name;
    return bound_.back() != nullptr ? refuse(subject, bound_.back()->unsupported) : subject + ", which does not exist";
  }
  if (!claim->unsupported.empty()) return refuse("is not bound", claim->unsupported);
  const auto* storage_class = catalog_.find<StorageClassObject>(claim->storage_class);
  if (storage_class == nullptr && !claim->storage_class.empty()) {
    return "is not bound, and its storage class " + claim->storage_class + " does not exist";
  }
  if (storage_class != nullptr && !storage_class->unsupported.empty()) {
    return refuse("has the storage class " + claim->storage_class, storage_class->unsupported);
  }
  if (storage_class == nullptr || !storage_class->waits_for_consumer || !claim->volume_name.empty()) {
    return "is not bound to a volume yet";
  }
  if (std::ranges::find(unbound_, claim, &Unbound::claim) != unbound_.end()) return "";

  Unbound& unbound = unbound_.emplace_back(Unbound{claim, storage_class, std::string(selected_node(*claim))});
  const VolumeLedger::Promise* promise = ledger_.promise_to(key);
  if (unbound.node.empty() && promise != nullptr && promise->volume.empty()) unbound.node = promise->node;
  if (unbound.node.empty()) unbound.volume = set_aside_for(key, *claim);
  return unbound.volume == nullptr
             ? ""
             : refuse("is to get volume " + unbound.volume->meta.name, unbound.volume->unsupported);
}

std::string VolumeNeeds::refuse(const std::string& subject, const std::string& unsupported) {
  is_unsupported_ = !unsupported.empty();
  return is_unsupported_ ? subject + ", and Rota cannot evaluate its " + unsupported : "";
}

const VolumeObject* VolumeNeeds::set_aside_for(const std::string& key, const ClaimObject& claim) const {
  for (const std::string& name : ledger_.volumes_naming(key)) {
    const auto* volume = catalog_.find<VolumeObject>(name);
    if (is_claimed_by(*volume, claim) && could_serve(*volume, claim)) return volume;
  }
  const VolumeLedger::Promise* promise = ledger_.promise_to(key);
  const auto* volume = promise == nullptr ? nullptr : catalog_.find<VolumeObject>(promise->volume);
  return volume != nullptr && !volume->claim && could_serve(*volume, claim) ? volume : nullptr;
}

bool VolumeNeeds::is_out_of_stock() const {
  return std::ranges::any_of(unbound_, [this](const Unbound& each) {
    return each.volume == nullptr && !provisions(*each.storage_class) &&
           !ledger_.unclaimed_volumes().has(each.claim->storage_class);
  });
}

std::vector<NodeSelector> VolumeNeeds::pins() const {
  std::vector<NodeSelector> pins;
  const auto pin_to = [&pins](const VolumeObject* volume) {
    if (volume != nullptr && volume->node_affinity) pins.push_back(*volume->node_affinity);
  };
  std::ranges::for_each(bound_, pin_to);
  for (const Unbound& each : unbound_) {
    pin_to(each.volume);
    if (each.node.empty()) continue;
    pins.emplace_back().terms.emplace_back().fields.push_back({"metadata.name", Operator::In, {each.node}});
  }
  return pins;
}

bool VolumeNeeds::reaches_bound_volumes(const NodeSpec& node) const {
  return std::ranges::all_of(
      bound_, [&node](const VolumeObject* volume) { return admits(*volume, node) && is_in_zone(*volume, node); });
}

const std::string* VolumeNeeds::match(const ClaimObject& claim, const NodeSpec& node,
                                      const std::vector<VolumeChoice>& taken) const {
  return ledger_.unclaimed_volumes().smallest(claim.storage_class, claim.size, node.labels, [&](const auto& name) {
    if (ledger_.is_promised(name) || std::ranges::find(taken, name, &VolumeChoice::volume) != taken.end()) return false;
    const VolumeObject& volume = *catalog_.find<VolumeObject>(name);
    return meets_demands(volume, claim) && admits(volume, node);
  });
}

bool VolumeNeeds::can_provision(const Unbound& unbound, const NodeSpec& node) const {
  if (!provisions(*unbound.storage_class) || !admits(*unbound.storage_class, node)) return false;
  const auto* driver = catalog_.find<CsiDriverObject>(unbound.storage_class->provisioner);
  if (driver == nullptr || !driver->reports_capacity) return true;
  const auto selects_node = [&](const std::string& key) {
    return matches(*catalog_.find<StorageCapacityObject>(key)->node_topology, node.labels);
  };
  const ClaimObject& claim = *unbound.claim;
  return ledger_.capacities().smallest(claim.storage_class, claim.size, node.labels, selects_node) != nullptr;
}

std::optional<std::vector<VolumeChoice>> VolumeNeeds::choose(const NodeSpec& node) const {
  std::vector<VolumeChoice> choices;
  for (const Unbound& each : unbound_) {
    const std::string* volume = nullptr;
    if (each.volume != nullptr) {
      if (!admits(*each.volume, node)) return std::nullopt;
      volume = &each.volume->meta.name;
    } else if (each.node.empty()) {
      volume = match(*each.claim, node, choices);
    } else if (each.node != node.name) {
      return std::nullopt;
    }
    if (volume == nullptr && !can_provision(each, node)) return std::nullopt;
    choices.push_back({each.claim->meta.name, volume == nullptr ? "" : *volume});
  }
  return choices;
}

VolumeNeeds::Attachable VolumeNeeds::attachable(const std::string& claim_key) const {
  const auto* claim = catalog_.find<ClaimObject>(claim_key);
  if (claim == nullptr) return {};
  if (const auto* volume = catalog_.find<VolumeObject>(claim->volume_name)) {
    return {.driver = volume->csi_driver, .handle = volume->csi_handle};
  }
  const auto* storage_class = catalog_.find<StorageClassObject>(claim->storage_class);
  return {.driver = storage_class == nullptr ? "" : storage_class->provisioner, .claim = claim_key};
}

bool VolumeNeeds::is_within_attach_limits(const NodeSpec& node, Slot slot) const {
  const auto* csi_node = attachables_.empty() ? nullptr : catalog_.find<CsiNodeObject>(node.name);
  if (csi_node == nullptr || csi_node->limits.empty()) return true;

  std::set<Attachable> in_use;
  for (const std::string& claim : ledger_.claims_on(slot)) in_use.insert(attachable(claim));
  std::vector<Attachable> brought;
  std::ranges::set_difference(attachables_, in_use, std::back_inserter(brought));
  for (const std::string& name : ledger_.attachments_to(node.name)) {
    const AttachmentObject& attachment = *catalog_.find<AttachmentObject>(name);
    const auto* volume = catalog_.find<VolumeObject>(attachment.volume_name);
    if (volume != nullptr && !volume->csi_driver.empty()) in_use.insert({attachment.driver, volume->csi_handle});
  }
  return std::ranges::all_of(csi_node->limits, [&](const AttachLimit& limit) {
    const auto added = std::ranges::count(brought, limit.driver, &Attachable::driver);
    return added == 0 || added + std::ranges::count(in_use, limit.driver, &Attachable::driver) <= limit.count;
  });
}

}  // namespace rota
