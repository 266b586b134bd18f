#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "engine/nodes/fit_class.h"

namespace rota {

// Tries one class on single nodes. It is valid until anything changes, and reads neither the node order nor a lane.
class Probe {
 public:
  // If `pod` is null, only the reservations that yield to no ordinary pod count. A node that `admits` refuses counts as
  // having no room.
  Probe(Indexes& indexes, FitClass& fit, const Pod* pod, const std::function<bool(const Node&)>* admits = nullptr);
  // As if the class asked for `request`, which must outlive the probe.
  Probe(Indexes& indexes, FitClass& fit, const Resources& request) : Probe(indexes, fit, nullptr) {
    request_ = &request;
  }

  const Resources& request() const { return *request_; }
  Indexes& indexes() const { return indexes_; }
  const FitClass& fit() const { return fit_; }
  Rules& rules() const { return *fit_.rules; }
  // Null if the class has no claims.
  const VolumeNeeds* volumes() const { return fit_.volumes.get(); }

  // Why no node at all can take the class, or empty.
  std::string_view hopeless_because() const;

  // As the Placer's functions of these names.
  bool suits(Slot slot) const;
  bool fits_but_for_room(Slot slot) const { return passes_rules(slot) && has_devices(slot, false); }
  bool fits(Slot slot) const { return has_room(slot) && passes_rules(slot) && has_devices(slot, true); }

  // Null if there is no pod, or only the counts of its devices matter.
  const DeviceFitter::Terms* device_terms() const { return device_terms_ ? &*device_terms_ : nullptr; }
  // Only so many of the subrequests of each `firstAvailable` are tried.
  void limit_ranks(std::size_t ranks) { device_terms_->ranks = ranks; }
  bool has_devices(Slot slot, bool heeds_reservations) const {
    return !device_terms_ || indexes_.devices.fits(*device_terms_, slot, heeds_reservations);
  }

  bool has_room(Slot slot) const;
  // Where room is kept for the pod, which the node index does not count as free. kNoSlot if there is none.
  Slot promised_slot() const;
  // These three return what the node fails on, worded to follow a count of nodes, or an empty text.
  std::string_view check_ports_and_disks(Slot slot) const;
  std::string_view check_volumes(Slot slot) const;
  static std::string_view check(std::span<const DomainTest> tests, Slot slot);

 private:
  bool passes_rules(Slot slot) const;
  bool passes_node_rules(Slot slot) const;
  std::string_view check_volume_places(Slot slot) const;

  Indexes& indexes_;
  FitClass& fit_;
  const Resources* request_;
  const Pod* pod_;
  const std::function<bool(const Node&)>* admits_;
  std::optional<DeviceFitter::Terms> device_terms_;
};

// Up to this many nodes are compared one by one, rather than looked for in the tree. Larger sets that do not overlap
// are then too few to run out of lanes.
inline std::size_t most_to_scan(const NodeTable& table) { return std::max<std::size_t>(16, table.size() / 64); }

// The best node that passes every rule, or kNoSlot.
Slot find_best(const Probe& probe);

}  // namespace rota
