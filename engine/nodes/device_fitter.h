#pragma once

#include <optional>
#include <string>
#include <utility>

#include "engine/devices/solver.h"
#include "engine/nodes/device_allowance.h"
#include "engine/nodes/device_books.h"
#include "engine/nodes/node_table.h"
#include "engine/nodes/preemptors.h"

namespace rota {

// Whether more than the amounts of its request may decide where the shape's pods get their devices.
inline bool may_need_devices(const PodShape& shape) { return shape.devices || !shape.request.extended().empty(); }

// Fits a pod's devices to a node, once their counts do.
class DeviceFitter {
 public:
  // What holds for one pod on every node.
  struct Terms {
    const Pod* pod = nullptr;
    const DeviceAsk* ask = nullptr;
    Resources allowance;
    std::size_t ranks = DeviceTerms().ranks;
  };

  // Without `books` devices are only counted.
  DeviceFitter(const NodeTable& table, const Preemptors& preemptors, DeviceBooks* books, const SettledUsage* settled);

  DeviceView& view() { return view_; }
  DeviceAllowance& allowance() { return allowance_; }
  // Null if only counts matter.
  const DeviceAsk* ask_of(const Pod& pod) const { return is_exact() ? books_->ask_of(pod) : nullptr; }
  Terms terms_for(const Pod& pod) const { return {&pod, ask_of(pod), allowance_.of(pod, view_)}; }

  // Whether the node could serve the pod if no device were taken.
  bool suits(const Pod& pod, Slot slot);
  // With `heeds_reservations`, devices that a preemptor waits for are not free.
  bool fits(const Terms& terms, Slot slot, bool heeds_reservations);
  // Unset if the devices do not fit, or there is nothing to charge.
  Shared<DeviceGrant> grant(const Terms& terms, Slot slot);
  // Why the devices do not fit, worded to follow a count of nodes. Empty if they do.
  std::string lack(const Terms& terms, Slot slot);

  // For a trial's pod.
  void count(const Resident& resident, int sign);
  // The nodes whose devices have changed for the better since the last call.
  DeviceChanges take_gains();
  // Whether, since the last call, a quota or a preemptor elsewhere may have kept a pod off a node.
  bool take_has_refused_afar() { return std::exchange(has_refused_afar_, false); }

 private:
  bool is_exact() const { return books_ != nullptr && !books_->counts_only; }
  // The first that the pod asks for plainly, and that neither the node's device plugin nor a DeviceClass can give.
  std::string_view find_unserved(const Terms& terms, Slot slot, bool counts_pods) const;
  Resources models_without_claim(const Terms& terms, const NodeSpec& node) const;
  // What the pod would be charged beyond what it states. If it has an ask, the solver then has its devices.
  std::optional<Resources> solve(const Terms& terms, Slot slot);
  Resources allowance_on(const Terms& terms, const NodeSpec& node) const;
  bool leaves_reserved_room(const Pod& pod, Slot slot, const Resources& charge) const;
  bool leaves_preemptors_theirs(const Terms& terms, Slot slot);

  const NodeTable& table_;
  const Preemptors& preemptors_;
  DeviceBooks* books_;
  std::optional<DeviceSolver> solver_;
  DeviceAllowance allowance_;
  DeviceView view_;
  Resources node_allowance_;  // Of the last solve(), since the solver may read it again.
  bool has_refused_afar_ = false;
};

}  // namespace rota
