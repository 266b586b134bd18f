#include "engine/nodes/node_table.h"

#include "engine/model/prefetch.h"
#include "engine/queues/pod_groups.h"
#include "engine/queues/priority.h"
#include "engine/queues/settled_usage.h"

namespace rota {
namespace {

bool clash(const HostPort& first, const HostPort& second) {
  return first.port == second.port && first.protocol == second.protocol &&
         (first.address.empty() || second.address.empty() || first.address == second.address);
}

bool clash(const InlineDisk& first, const InlineDisk& second) {
  return first.id == second.id && !(first.shareable && second.shareable);
}

template <typename T>
bool any_clash(const std::vector<T>& wanted, const std::vector<T>& used) {
  for (const T& first : wanted) {
    for (const T& second : used) {
      if (clash(first, second)) return true;
    }
  }
  return false;
}

template <typename T>
void count_each(std::vector<T>& used, const std::vector<T>& items, int sign) {
  for (const T& item : items) {
    if (sign > 0) {
      used.push_back(item);
    } else {
      used.erase(std::ranges::find(used, item));
    }
  }
}

}  // namespace

Slot NodeTable::slot_of(NodeId id) const {
  const auto found = slots_.find(id);
  return found == slots_.end() ? kNoSlot : found->second;
}

Resources NodeTable::room_for(const Pod& pod, Slot slot) const {
  Resources room = free(slot);
  for (const Pod* holder : node(slot)->reserved) {
    if (!moved_.contains(holder) && !reservation_yields_to(*holder, pod)) room -= holder->request();
  }
  for (const Shared<PodShape>& nominee : entries_[slot].nominees) room -= nominee->request;
  for (const auto& [group, held] : node(slot)->held) {
    if (!hold_yields_to(group, pod)) room -= held;
  }
  return room;
}

Resources NodeTable::unpromised(Slot slot) const {
  Resources room = free(slot);
  for (const Pod* holder : node(slot)->reserved) {
    if (awaits_cleared_room(*holder) && !is_moved(*holder)) room -= holder->request();
  }
  return room;
}

bool NodeTable::has_room(const Pod& pod, Slot slot) const {
  if (!pod.request().fits_in(free(slot))) return false;
  return (node(slot)->reserved.empty() && entries_[slot].nominees.empty() && node(slot)->held.empty()) ||
         pod.request().fits_in(room_for(pod, slot));
}

bool NodeTable::ports_clash(const PodShape& shape, Slot slot) const {
  return any_clash(shape.host_ports, entries_[slot].ports);
}

bool NodeTable::disks_clash(const PodShape& shape, Slot slot) const {
  return any_clash(shape.disks, entries_[slot].disks);
}

void NodeTable::prefetch_node(Slot slot) const {
  if (slot == kNoSlot) return;
  prefetch_whole(entries_[slot]);
  prefetch_whole(*nodes_[slot]);
}

Slot NodeTable::add(const Node& node) {
  ++version_;
  if (vacant_.empty()) {
    vacant_.push_back(end());
    nodes_.emplace_back();
    entries_.emplace_back();
    known_.emplace_back();
  }
  const Slot slot = vacant_.back();
  vacant_.pop_back();
  nodes_[slot] = &node;
  entries_[slot] = {.free = node.spec.allocatable};
  known_[slot] = node.spec;
  slots_.emplace(node.id, slot);
  return slot;
}

bool NodeTable::update(Slot slot) {
  ++version_;
  NodeSpec& known = known_[slot];
  const NodeSpec& now = spec(slot);
  const bool relabelled = now.labels != known.labels || now.taints != known.taints || now.cordoned != known.cordoned ||
                          now.features != known.features;
  entries_[slot].free += now.allocatable - known.allocatable;
  known = now;
  return relabelled;
}

void NodeTable::remove(Slot slot) {
  ++version_;
  slots_.erase(node(slot)->id);
  nodes_[slot] = nullptr;
  entries_[slot] = {};
  known_[slot] = {};
  vacant_.push_back(slot);
}

void NodeTable::count(const Resident& resident, int sign) {
  ++version_;
  Entry& entry = entries_[resident.slot];
  entry.free.add(resident.shape->request, -sign);
  if (resident.terminating) entry.leaving.add(resident.shape->request, sign);
  count_each(entry.ports, resident.shape->host_ports, sign);
  count_each(entry.disks, resident.shape->disks, sign);
}

Whereabouts NodeTable::real_whereabouts(const Pod& pod) const {
  return {slot_of(pod.node), pod.state == PodState::Allocated ? pod.volume_plan : Shared<VolumePlan>()};
}

Whereabouts NodeTable::whereabouts(const Pod& pod) const {
  const auto found = moved_.find(&pod);
  return found == moved_.end() ? real_whereabouts(pod) : found->second;
}

void NodeTable::set_whereabouts(const Pod& pod, Whereabouts where) {
  const Whereabouts real = real_whereabouts(pod);
  if (where.slot == real.slot && where.plan == real.plan) {
    moved_.erase(&pod);
  } else {
    moved_.insert_or_assign(&pod, std::move(where));
  }
}

Resident NodeTable::resident(const Pod& pod, const Whereabouts& where) {
  if (where.slot == kNoSlot) return {};
  return {.pod = &pod,
          .slot = where.slot,
          .shape_id = pod.shape_id,
          .shape = &pod.needs(),
          .labels = &pod.spec.labels,
          .claims = &*pod.spec.claims,
          .plan = where.plan.identity(),
          .terminating = pod.state == PodState::Terminating,
          .grant = where.grant.identity()};
}

}  // namespace rota
