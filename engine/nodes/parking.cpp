#include "engine/nodes/parking.h"

#include "engine/nodes/probe.h"

namespace rota {

FitClass::~FitClass() {
  if (parking != nullptr) parking->unpark(*this);
}

void Parking::park(FitClass& fit) {
  if (fit.parking != nullptr) return;
  fit.parking = this;
  fit.parked_index = parked_.size();
  parked_.push_back({&fit, fit.shape->request.vcore(), fit.shape->request.memory()});
}

void Parking::unpark(FitClass& fit) noexcept {
  parked_.back().fit->parked_index = fit.parked_index;
  parked_[fit.parked_index] = parked_.back();
  parked_.pop_back();
  fit.parking = nullptr;
}

bool Parking::is_eased_anywhere(FitClass& fit, const VolumeChanges& volumes) {
  if (!volumes.empty() && VolumeNeeds::is_concerned(volumes, indexes_.volumes.catalog(), fit.name_space, *fit.claims)) {
    return true;
  }
  if (indexes_.census.clock() == census_clock_ || !fit.rules) return false;
  fit.rules->refresh();
  return fit.rules->eased_at() > census_clock_;
}

bool Parking::fits_one_of(FitClass& fit, const std::vector<Slot>& slots) {
  const Probe probe(indexes_, fit, nullptr);
  if (fit.required_node.empty()) return std::ranges::any_of(slots, [&probe](Slot slot) { return probe.fits(slot); });
  const Slot slot = indexes_.table.slot_named(fit.required_node);
  return slot != kNoSlot && probe.fits(slot) && std::ranges::find(slots, slot) != slots.end();
}

std::vector<const FitClass*> Parking::take_woken(const std::vector<Slot>& opened) {
  const VolumeChanges volumes = indexes_.volumes.take_changes();
  const bool eased = !volumes.empty() || indexes_.census.clock() != census_clock_;
  if (!eased && opened.empty()) return {};

  Resources most_free;
  for (const Slot slot : opened) most_free.raise_to(indexes_.table.free(slot));
  std::vector<FitClass*> woken;
  for (const auto& [fit, vcore, memory] : parked_) {
    if (eased && is_eased_anywhere(*fit, volumes)) {
      if (find_best(Probe(indexes_, *fit, nullptr)) != kNoSlot) woken.push_back(fit);
    } else if (vcore <= most_free.vcore() && memory <= most_free.memory() && fit->shape->request.fits_in(most_free)) {
      if (fits_one_of(*fit, opened)) woken.push_back(fit);
    }
  }
  census_clock_ = indexes_.census.clock();
  for (FitClass* fit : woken) unpark(*fit);
  std::ranges::sort(woken, {}, &FitClass::signature);
  return {woken.begin(), woken.end()};
}

}  // namespace rota
