#include "engine/nodes/tracker.h"

#include "engine/model/check.h"
#include "engine/queues/settled_usage.h"

namespace rota {
namespace {

Resident resident_before(const Pod& pod, const PodBefore& before, Slot slot) {
  if (slot == kNoSlot) return {};
  return {.pod = &pod,
          .slot = slot,
          .shape_id = before.shape_id,
          .shape = &*before.shape,
          .labels = &before.labels,
          .claims = &*before.claims,
          .plan = before.state == PodState::Allocated ? before.volume_plan.identity() : nullptr,
          .terminating = before.state == PodState::Terminating};
}

}  // namespace

Tracker::Tracker(Indexes& indexes) : indexes_(indexes), table_(indexes.table) {
  const State& state = table_.state();
  // Before there are nodes, so that each new label key has no pods to pass over.
  for (const auto& [id, pod] : state.pods) {
    if (is_live(pod.state)) indexes_.census.retain(pod.shape_id, pod.needs());
  }
  for (const auto& [name, node] : state.nodes_by_name) {
    const Slot slot = table_.add(*node);
    read_nominees(slot);
    indexes_.layout.add(slot);
    indexes_.order.touch(slot);
    reservations_ += node->reserved.size();
    for (const Pod* pod : node->pods) count(NodeTable::resident(*pod, table_.whereabouts(*pod)), 1, false);
  }
}

void Tracker::pod_changed(const Pod& pod, const PodBefore& before) {
  ROTA_CHECK(steps_.empty(), "an event was recorded during a trial");
  if (before.reserved_node != nullptr) {
    --reservations_;
    if (before.reservation != ReservationKind::Holder) {
      open(table_.slot_of(before.reserved_node));
      indexes_.order.touch(table_.slot_of(before.reserved_node));
    }
  }
  if (pod.reserved_node != nullptr) ++reservations_;
  touch_promised_node(pod);
  if (indexes_.preemptors.pod_changed(pod, before)) open_all();
  if (before.device_plan) open_for_devices();
  if ((before.node != nullptr || before.reserved_node != nullptr) && may_need_devices(*before.shape)) {
    const bool has_shrunk =
        before.node != nullptr && (pod.node == nullptr || !before.shape->request.fits_in(pod.request()));
    if (has_shrunk || before.reserved_node != pod.reserved_node) allowances_eased();
  }

  const ShapeId old_shape = before.state && is_live(*before.state) ? before.shape_id : ShapeId::None;
  const ShapeId new_shape = is_live(pod.state) ? pod.shape_id : ShapeId::None;
  const bool reshaped = old_shape != new_shape;
  if (reshaped && new_shape != ShapeId::None) indexes_.census.retain(new_shape, pod.needs());

  if (before.node != nullptr || pod.node != nullptr) {
    const bool moved = reshaped || before.node != pod.node || before.labels != pod.spec.labels;
    const bool ending = before.state != pod.state && pod.state == PodState::Terminating;
    if (moved || ending || before.volume_plan || pod.volume_plan) {
      const Slot from = table_.slot_of(before.node);
      replace(resident_before(pod, before, from), NodeTable::resident(pod, table_.whereabouts(pod)), false);
      if (moved && from != kNoSlot) open(from);
      age_spares();
    }
  }
  if (reshaped && old_shape != ShapeId::None) indexes_.census.release(old_shape, *before.shape);
}

void Tracker::replace(const Resident& before, const Resident& after, bool trial) {
  if (before.slot != kNoSlot) count(before, -1, trial);
  if (after.slot != kNoSlot) count(after, 1, trial);
}

void Tracker::count(const Resident& resident, int sign, bool trial) {
  table_.count(resident, sign);
  indexes_.order.touch(resident.slot);
  if (sign < 0 && !(resident.shape->host_ports.empty() && resident.shape->disks.empty())) {
    indexes_.order.unbar(resident.slot);
  }
  indexes_.census.count(resident, sign, trial);
  indexes_.volumes.count(resident, sign, trial);
  if (trial) indexes_.devices.count(resident, sign);
}

void Tracker::count_neighbours_on(Slot slot, int sign) {
  for (const Pod* pod : table_.node(slot)->pods) {
    indexes_.census.count(NodeTable::resident(*pod, table_.whereabouts(*pod)), sign, false);
  }
}

void Tracker::node_changed(const Node& node) {
  Slot slot = table_.slot_of(&node);
  if (slot == kNoSlot) {
    slot = table_.add(node);
    read_nominees(slot);
    indexes_.layout.add(slot);
    indexes_.census.layout_changed();
  } else if (table_.update(slot)) {
    // Its pods leave the domains that it was in, and join those that it is in now.
    count_neighbours_on(slot, -1);
    indexes_.layout.remove(slot);
    indexes_.layout.add(slot);
    count_neighbours_on(slot, 1);
    indexes_.census.layout_changed();
  }
  indexes_.order.touch(slot);
  open(slot);
}

void Tracker::node_removing(const Node& node) {
  const Slot slot = table_.slot_of(&node);
  opened_.erase(slot);
  indexes_.layout.remove(slot);
  indexes_.order.erase(slot);
  table_.remove(slot);
  indexes_.census.layout_changed();
}

void Tracker::read_nominees(Slot slot) {
  table_.set_nominees(slot, indexes_.volumes.catalog().nominees().on(table_.spec(slot).name));
}

void Tracker::catalog_changed(Kind kind, std::string_view key) {
  if (const Slot slot = kind == Kind::Pod ? table_.slot_named(key) : kNoSlot; slot != kNoSlot) {
    read_nominees(slot);
    open(slot);
  }
  if (kind == Kind::Namespace) indexes_.census.namespace_changed(key);
  if (concerns_devices(kind)) open_for_devices();
  if (!is_storage(kind)) return;
  for (const Slot slot : indexes_.volumes.catalog_changed(kind, std::string(key))) open(slot);
}

void Tracker::priorities_changed() {
  if (reservations_ == 0) return;
  table_.for_each_node([this](Slot slot) {
    if (!table_.node(slot)->reserved.empty()) open(slot);
  });
}

void Tracker::open_for_devices() {
  const DeviceChanges gains = indexes_.devices.take_gains();
  if (gains.everywhere) return open_all();
  for (const std::string& name : gains.nodes) {
    if (const Slot slot = table_.slot_named(name); slot != kNoSlot) open(slot);
  }
}

void Tracker::allowances_eased() {
  if (indexes_.devices.take_has_refused_afar()) open_all();
}

void Tracker::move(const Pod& pod, Whereabouts to) {
  steps_.push_back({&pod, table_.whereabouts(pod)});
  move_without_step(pod, steps_.back().from, std::move(to));
}

void Tracker::undo_trial_steps(std::size_t down_to) {
  for (; steps_.size() > down_to; steps_.pop_back()) {
    const auto& [pod, from] = steps_.back();
    move_without_step(*pod, table_.whereabouts(*pod), from);
  }
}

void Tracker::move_without_step(const Pod& pod, const Whereabouts& from, Whereabouts to) {
  replace(NodeTable::resident(pod, from), NodeTable::resident(pod, to), true);
  table_.set_whereabouts(pod, std::move(to));
  touch_promised_node(pod);
}

void Tracker::touch_promised_node(const Pod& pod) {
  if (pod.reserved_node != nullptr && awaits_cleared_room(pod)) indexes_.order.touch(table_.slot_of(pod.reserved_node));
}

void Tracker::open(Slot slot) {
  if (!opened_.contains(slot)) opened_.insert(slot);
  ++openings_;
}

void Tracker::open_all() {
  table_.for_each_node([this](Slot slot) { open(slot); });
}

std::vector<Slot> Tracker::take_opened() {
  std::vector<Slot> list;
  if (opened_.empty()) return list;
  std::exchange(opened_, {}).for_each([&list](Slot slot) { list.push_back(slot); });
  return list;
}

// Spares go once keeping them up to date has cost about as much as making them again would.
void Tracker::age_spares() {
  if (++spares_age_ < 2 * (table_.size() + table_.state().pods.size()) + 64) return;
  spares_age_ = 0;
  indexes_.rules.drop_spares();
  indexes_.census.drop_spares();
  indexes_.layout.drop_spares();
}

}  // namespace rota
