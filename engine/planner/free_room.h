#pragma once

#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "engine/planner/planner.h"

namespace rota {

// What is free now. A member keeps the node that it has reserved, or that is held for its group, if it fits there, and
// else takes the best.
class FreeRoom : public Room {
 public:
  enum class Nodes : std::uint8_t { Any, OnlyReserved };

  explicit FreeRoom(const Decisions& decisions, Nodes nodes = Nodes::Any) : decisions_(decisions), nodes_(nodes) {}
  // Only where `admits` accepts the node, with all that the plan would put on it.
  using Filter = std::function<bool(const Node&, const Resources& load)>;
  FreeRoom(const Decisions& decisions, Filter admits) : decisions_(decisions), admits_(std::move(admits)) {}

  std::optional<Shortfall> find_limit(const Group& group, const Resources& charge) override;
  const Node* take_node(const Pod& pod, FitClass& fit) override;
  Resources most_room(const Pod& pod, const Node& node) override { return decisions_.placer.room_for(pod, node); }
  bool take(const Pod& pod, FitClass& fit, const Node& node) override;
  void give_back() override;
  DomainRule domain_rule() const override { return nodes_ == Nodes::Any ? DomainRule::Tightest : DomainRule::None; }
  std::int64_t count_seats(const Pod& pod, const Node& node) override;

 private:
  const Node* find_held_node(const Pod& pod, FitClass& fit);
  bool is_admitted(const Pod& pod, const Node& node, std::int64_t times = 1) const;
  void note_taken(const Pod& pod, const Node& node);

  const Decisions& decisions_;
  Nodes nodes_ = Nodes::Any;
  Filter admits_;
  std::set<PodId> holds_taken_;
  // Kept only for the filter.
  std::map<NodeId, Resources> loads_;
  std::vector<std::pair<const Pod*, NodeId>> taken_;
};

// The same with no limit on the request, to tell why a group waits.
class RoomBeyondLimits : public FreeRoom {
 public:
  RoomBeyondLimits(const Decisions& decisions, const Group& group)
      : FreeRoom(decisions), is_small_(group.members().size() * decisions.state.nodes.size() <= kMostPairsToSearch) {}

  std::optional<Shortfall> find_limit(const Group& /*group*/, const Resources& /*charge*/) override {
    return std::nullopt;
  }
  bool admits_search() override { return is_small_; }

 private:
  // Nothing paces the searches that are made only to give a reason.
  static constexpr std::size_t kMostPairsToSearch = 4096;

  bool is_small_;
};

Planned plan_in_free_room(const Decisions& decisions, const Group& group, FitClass* known = nullptr);

// What the group would be charged in what is free now, if no quota ruled out a device. Unset if it would not fit.
std::optional<Resources> charge_without_quotas(const Decisions& decisions, const Group& group);

// Whether the application could have a slot, and one member headroom and a node.
bool has_room_for_a_member(const Decisions& decisions, const Group& group);

}  // namespace rota
