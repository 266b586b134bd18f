#include "engine/lifecycle/device_charges.h"

#include <utility>

#include "engine/model/catalog.h"

namespace rota {

Shared<PodShape> with_devices(const Shared<PodShape>& stated, ShapeDevices devices) {
  if (devices == ShapeDevices()) return stated;
  PodShape shape = *stated;
  shape.request += devices.counted;
  shape.devices = Shared(std::move(devices));
  return Shared(std::move(shape));
}

Shared<PodShape> as_stated(const Shared<PodShape>& shape) {
  if (!shape->devices) return shape;
  PodShape stated = *shape;
  stated.request -= shape->devices->counted;
  stated.devices = {};
  return Shared(std::move(stated));
}

DeviceCharges::DeviceCharges(Journal& journal, ShapeTable& shapes) : journal_(journal), shapes_(shapes) {
  const auto& pods = journal.state().pods;
  for (const auto& [id, pod] : pods) list(pod, *pod.device_plan, /*is_added=*/true);
  for (const auto& [id, pod] : pods) {
    if (pod.device_plan) paid_.emplace(id, due_from(pod));
  }
  unsettled_.clear();
}

std::string DeviceCharges::key_of(const Pod& pod, const ClaimPlan& claim) {
  return Catalog::key(pod.spec.name_space, claim.name) + '/' + (claim.is_extended ? "" : claim.uid);
}

void DeviceCharges::list(const Pod& pod, const DevicePlan& plan, bool is_added) {
  const Seniority seniority(pod.is_foreign(), pod.allocated, pod.id);
  for (const ClaimPlan& claim : plan.claims) {
    const auto entry = holders_.try_emplace(key_of(pod, claim)).first;
    std::set<Seniority>& holders = entry->second;
    if (!is_added) holders.erase(seniority);
    if (!holders.empty()) unsettled_.insert(std::get<PodId>(*holders.begin()));
    if (is_added) holders.insert(seniority);
    if (holders.empty()) holders_.erase(entry);
  }
}

void DeviceCharges::note_plan(const Pod& pod, const Shared<DevicePlan>& before) {
  list(pod, *before, /*is_added=*/false);
  list(pod, *pod.device_plan, /*is_added=*/true);
  if (pod.node != nullptr) {
    unsettled_.insert(pod.id);
  } else {
    paid_.erase(pod.id);
  }
}

Resources DeviceCharges::due_from(const Pod& pod) const {
  Resources due;
  for (const ClaimPlan& claim : pod.device_plan->claims) {
    if (std::get<PodId>(*holders_.at(key_of(pod, claim)).begin()) == pod.id) due += claim.charge;
  }
  return due;
}

Resources DeviceCharges::models_of(const Pod& pod) const {
  const auto paid = paid_.find(pod.id);
  return paid == paid_.end() ? pod.needs().devices->counted : pod.needs().devices->counted - paid->second;
}

void DeviceCharges::recount(const Pod& pod, ShapeDevices devices) {
  if (devices == *pod.needs().devices) return;
  const ShapeId shape = shapes_.id_of(with_devices(as_stated(pod.shape->spec), std::move(devices)));
  journal_.record(PodUpdated{
      .pod = pod.id, .shape = shape, .labels = pod.spec.labels, .spared = pod.spec.spared, .is_recount = true});
}

void DeviceCharges::charge(const Pod& pod, const Resources& models) {
  unsettled_.erase(pod.id);
  Resources due = due_from(pod);
  recount(pod, {.counted = models + due});
  if (pod.device_plan) paid_.insert_or_assign(pod.id, std::move(due));
}

void DeviceCharges::settle() {
  while (!unsettled_.empty()) {
    const Pod* pod = journal_.state().find_pod(unsettled_.extract(unsettled_.begin()).value());
    if (pod != nullptr && pod->node != nullptr) charge(*pod, models_of(*pod));
  }
}

}  // namespace rota
