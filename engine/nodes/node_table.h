#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/nodes/device_grant.h"
#include "engine/nodes/slot_set.h"
#include "engine/projector/state.h"

namespace rota {

// A pod as it holds a node, or held one before an event. It points into the pod or its PodBefore.
struct Resident {
  const Pod* pod = nullptr;
  Slot slot = kNoSlot;  // Unset if it holds none, and then nothing else counts.
  ShapeId shape_id{};
  const PodShape* shape = nullptr;
  const Labels* labels = nullptr;
  const std::vector<ClaimUse>* claims = nullptr;
  const VolumePlan* plan = nullptr;  // Null unless volumes are promised to it.
  bool terminating = false;
  const DeviceGrant* grant = nullptr;  // Null unless a trial gives it devices.
};

// Where a pod is, as a trial may have it.
struct Whereabouts {
  Slot slot = kNoSlot;
  Shared<VolumePlan> plan;
  Shared<DeviceGrant> grant;
};

// The nodes by slot, and what pods take up on each, trials included.
class NodeTable {
 public:
  explicit NodeTable(const State& state) : state_(state), nodes_(1), entries_(1), known_(1) {}

  const State& state() const { return state_; }
  std::size_t size() const { return slots_.size(); }
  // Changes with the nodes, and with what pods take up on them.
  std::uint64_t version() const { return version_; }
  // One more than the highest slot ever used.
  Slot end() const { return static_cast<Slot>(entries_.size()); }

  // Each is kNoSlot if there is no such node.
  Slot slot_of(NodeId id) const;
  Slot slot_of(const Node* node) const { return node == nullptr ? kNoSlot : slot_of(node->id); }
  Slot slot_named(std::string_view name) const { return slot_of(state_.find_node(name)); }

  // Null for a vacant slot.
  const Node* node(Slot slot) const { return nodes_[slot]; }
  const NodeSpec& spec(Slot slot) const { return nodes_[slot]->spec; }
  const Resources& free(Slot slot) const { return entries_[slot].free; }
  // What terminating pods hold.
  const Resources& leaving(Slot slot) const { return entries_[slot].leaving; }
  // What is free, net of the reservations and holds that do not yield to the pod, and of other schedulers' nominees.
  Resources room_for(const Pod& pod, Slot slot) const;
  // What is free, net of what is kept for pods that have preempted and for DaemonSet pods.
  Resources unpromised(Slot slot) const;
  bool has_room(const Pod& pod, Slot slot) const;
  // By a trial.
  bool is_moved(const Pod& pod) const { return moved_.contains(&pod); }
  bool ports_clash(const PodShape& shape, Slot slot) const;
  bool disks_clash(const PodShape& shape, Slot slot) const;

  // Starts to load what placing a pod there will read.
  void prefetch_node(Slot slot) const;

  // The node starts out empty.
  Slot add(const Node& node);
  // Takes in the node's new spec. True if its labels, taints, cordon or features changed.
  bool update(Slot slot);
  void remove(Slot slot);
  void set_nominees(Slot slot, std::vector<Shared<PodShape>> shapes) { entries_[slot].nominees = std::move(shapes); }
  // Puts a pod on its node for a `sign` of 1, and takes it off for -1.
  void count(const Resident& resident, int sign);

  Whereabouts whereabouts(const Pod& pod) const;
  // Overrides what the state says, for a trial. It counts nothing.
  void set_whereabouts(const Pod& pod, Whereabouts where);
  // `where` must outlive the result.
  static Resident resident(const Pod& pod, const Whereabouts& where);

  template <typename Visit>
  void for_each_node(Visit visit) const {
    for (Slot slot = 1; slot < end(); ++slot) {
      if (node(slot) != nullptr) visit(slot);
    }
  }

  // Calls visit(pod, slot) for all that hold a node, in no particular order.
  template <typename Visit>
  void for_each_pod(Visit visit) const {
    for_each_node([&](Slot slot) {
      for (const Pod* pod : node(slot)->pods) {
        if (!moved_.contains(pod)) visit(*pod, slot);
      }
    });
    for (const auto& [pod, where] : moved_) {
      if (where.slot != kNoSlot) visit(*pod, where.slot);
    }
  }

  template <typename Visit>
  void for_each_pod_on(Slot slot, Visit visit) const {
    for (const Pod* pod : node(slot)->pods) {
      if (!moved_.contains(pod)) visit(*pod);
    }
    for (const auto& [pod, where] : moved_) {
      if (where.slot == slot) visit(*pod);
    }
  }

 private:
  struct Entry {
    Resources free;
    Resources leaving;
    std::vector<HostPort> ports;
    std::vector<InlineDisk> disks;
    std::vector<Shared<PodShape>> nominees;
  };

  Whereabouts real_whereabouts(const Pod& pod) const;

  const State& state_;
  std::uint64_t version_ = 0;
  // By slot, and apart so that what a search reads lies close together.
  std::vector<const Node*> nodes_;
  std::vector<Entry> entries_;
  std::vector<NodeSpec> known_;  // As of the last update.
  std::vector<Slot> vacant_;
  IdTable<NodeId, Slot> slots_;
  std::unordered_map<const Pod*, Whereabouts> moved_;
};

}  // namespace rota
