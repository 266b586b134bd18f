#include "engine/lifecycle/device_charges.h"

#include <algorithm>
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
  for (const auto& [id, pod] : journal.state().pods) {
    for (const ClaimPlan& claim : pod.device_plan->claims) join(pod, claim);
  }
  find_payers();
  unsettled_.clear();
}

// The logged requests tell who pays. Claims with one holder go first, so that what is left of a request is for the
// others.
void DeviceCharges::find_payers() {
  const auto pod_of = [this](const Seniority& holder) -> const Pod& {
    return journal_.state().pods.at(std::get<PodId>(holder));
  };
  for (const bool are_shared : {false, true}) {
    for (auto& entry : holders_) {
      Sharers& sharers = entry.second;
      if ((sharers.all.size() > 1) != are_shared) continue;
      const auto charge_to = [&](const Pod& pod) -> const Resources& {
        const auto is_it = [&](const ClaimPlan& claim) { return key_of(pod, claim) == entry.first; };
        return std::ranges::find_if(pod.device_plan->claims, is_it)->charge;
      };
      const auto payer = std::ranges::find_if(sharers.all, [&](const Seniority& holder) {
        return charge_to(pod_of(holder)).fits_in(models_of(pod_of(holder)));
      });
      sharers.payer = payer != sharers.all.end() ? *payer : *sharers.all.begin();
      paid_[pod_of(sharers.payer).id] += charge_to(pod_of(sharers.payer));
    }
  }
}

std::string DeviceCharges::key_of(const Pod& pod, const ClaimPlan& claim) {
  return Catalog::key(pod.spec.name_space, claim.name) + '/' + (claim.is_extended ? "" : claim.uid);
}

void DeviceCharges::join(const Pod& pod, const ClaimPlan& claim) {
  Sharers& sharers = holders_[key_of(pod, claim)];
  const bool relieves_a_stranger = !sharers.all.empty() && std::get<bool>(sharers.payer) && !pod.is_foreign();
  if (relieves_a_stranger) unsettled_.insert(std::get<PodId>(sharers.payer));
  if (sharers.all.empty() || relieves_a_stranger) sharers.payer = seniority_of(pod);
  sharers.all.insert(seniority_of(pod));
}

void DeviceCharges::leave(const Pod& pod, const ClaimPlan& claim) {
  const auto entry = holders_.find(key_of(pod, claim));
  Sharers& sharers = entry->second;
  sharers.all.erase(seniority_of(pod));
  if (sharers.all.empty()) {
    holders_.erase(entry);
  } else if (sharers.payer == seniority_of(pod)) {
    sharers.payer = *sharers.all.begin();
    unsettled_.insert(std::get<PodId>(sharers.payer));
  }
}

void DeviceCharges::note_plan(const Pod& pod, const Shared<DevicePlan>& before) {
  std::set<std::string> kept;
  for (const ClaimPlan& claim : pod.device_plan->claims) {
    join(pod, claim);
    kept.insert(key_of(pod, claim));
  }
  for (const ClaimPlan& claim : before->claims) {
    if (kept.insert(key_of(pod, claim)).second) leave(pod, claim);
  }
  if (pod.node != nullptr) {
    unsettled_.insert(pod.id);
  } else {
    paid_.erase(pod.id);
  }
}

bool DeviceCharges::pays_for(const Pod& pod, const ClaimPlan& claim) const {
  return std::get<PodId>(holders_.at(key_of(pod, claim)).payer) == pod.id;
}

Resources DeviceCharges::due_from(const Pod& pod) const {
  Resources due;
  for (const ClaimPlan& claim : pod.device_plan->claims) {
    if (pays_for(pod, claim)) due += claim.charge;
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
