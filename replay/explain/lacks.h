#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/nodes/node_set.h"
#include "engine/projector/state.h"

namespace rota::audit {

// What stands for a place under `maxapplications`, among resources.
inline constexpr std::string_view kApplicationSlots = "applications";

// What waiting work is short of: a resource or a slot under a limit, or room on the nodes that it could use.
struct Shortage {
  struct UnderLimit {
    std::string queue;
    LimitScope scope{};
    std::string owner;     // The user or group whose limit it is.
    std::string resource;  // Or kApplicationSlots.
    bool operator==(const UnderLimit&) const = default;
  };
  struct OnNodes {
    Shared<PodShape> shape;
    std::string required_node;
    std::int64_t pods = 1;  // That need their nodes at once.
    bool operator==(const OnNodes&) const = default;
  };

  std::vector<UnderLimit> limits;
  std::vector<OnNodes> nodes;
  std::vector<AppId> holders;    // Work behind a holder is short of what that one is.
  std::vector<GroupId> menders;  // The waiting groups that may use their held room.

  bool empty() const { return limits.empty() && nodes.empty(); }
  bool operator==(const Shortage&) const = default;
};

// By the logged reasons of the application's Pending pods, or of `focus` alone if that is set.
Shortage shortage_of(const State& state, const App& app, PodId focus);

// Tells who holds what a shortage is about. A set of resources is a Resources with 1 of each.
class Lacks {
 public:
  Lacks() = default;
  explicit Lacks(Shortage shortage);

  const Shortage& shortage() const { return shortage_; }

  // What the node has too little of. Nothing, if the work could not use it even when empty.
  Resources on(const Node& node);
  Resources under_limits() const;
  // The part of a holding pod's request that is lacking, given what is on() its node.
  Resources held_by(const Pod& pod, const Resources& on_its_node) const;
  // Likewise of the room that is held for a group of that application.
  Resources held_by(const RoomHold& hold, const PodGroup& group, const App& app, const Resources& on_its_node) const;
  bool is_slot_held_by(const App& app) const;

 private:
  Resources lacking_part(const Resources& request, const App* app, const Resources& on_its_node) const;

  Shortage shortage_;
  std::vector<NodeSet> rules_;  // For each of its `nodes`.
};

}  // namespace rota::audit
