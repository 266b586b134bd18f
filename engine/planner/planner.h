#pragma once

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "engine/planner/plan.h"
#include "engine/queues/group.h"

namespace rota {

// How a set's domain is chosen. Only the first heeds a preferred level.
enum class DomainRule : std::uint8_t {
  Tightest,
  RoomiestNow,
  LeastHarmful,
  None  // Requests are ignored: the room keeps to a domain that was chosen before, or only asks what if.
};

// More room than this on one node makes no difference to any choice.
inline constexpr std::int64_t kMostSeats = 1'000'000;

// Where a plan gets headroom and nodes from: what is free now, what will be, or what victims would leave. One serves
// one call of plan_group().
class Room {
 public:
  virtual ~Room() = default;

  // The limit that keeps the group from that charge, unless the room's owner sees to headroom itself.
  virtual std::optional<Shortfall> find_limit(const Group& /*group*/, const Resources& /*charge*/) {
    return std::nullopt;
  }
  // A node for the next member, which then counts as taken; null if there is none. The Placer already answers as if
  // the earlier members were on theirs.
  virtual const Node* take_node(const Pod& pod, FitClass& fit) = 0;

  // The rest serves the search for a gang that take_node() did not place. A room for single pods needs none of it.

  // Asked before a search, which takes a pass over the nodes at least. Without one the gang counts as not fitting.
  virtual bool admits_search() { return true; }
  virtual void note_failed_search(std::int64_t /*steps*/) {}
  // No less than members like this one could get on the node together. It is asked while nothing is taken.
  virtual Resources most_room(const Pod& /*pod*/, const Node& /*node*/) { return {}; }
  // As take_node(), on this node alone. Nothing changes if it fails.
  virtual bool take(const Pod& /*pod*/, FitClass& /*fit*/, const Node& /*node*/) { return false; }
  // Forgets the last member that was taken, in either way. The planner has undone what that did in the Placer.
  virtual void give_back() {}
  // If so, taking is dear, and what is taken on one node changes what the others offer.
  virtual bool takes_victims() const { return false; }
  // The domain outside which take() refuses the pod. Null if there is none.
  virtual const Region* area_of(const Pod& /*pod*/) const { return nullptr; }
  // Unset if some member may go anywhere. They are in the order of their names.
  virtual std::optional<std::vector<const Node*>> only_nodes() const { return std::nullopt; }

  // The rest serves groups that ask for a topology.

  virtual DomainRule domain_rule() const { return DomainRule::Tightest; }
  // Where the first set that requires anything must go, if the room's owner tries one domain after another.
  virtual const Region* assigned_domain() const { return nullptr; }
  // For how many like this one the node has the resources, beside those that are taken.
  virtual std::int64_t count_seats(const Pod& pod, const Node& node);
  // These two are for DomainRule::LeastHarmful: take_node() within a domain, and the harm that was done for the last
  // so many members, of which less is better.
  using Cost = std::array<std::int64_t, 6>;
  virtual const Node* take_node_in(const Pod& /*pod*/, FitClass& /*fit*/, const Region& /*domain*/) { return nullptr; }
  virtual Cost cost_of_last(std::size_t /*members*/) { return {}; }
};

// If not, it costs just what its request says, on any node.
bool may_have_devices(const Group& group);

using Planned = std::variant<Plan, Setback>;

// Plans all members or none, on paper. This is the one way to a node, for allocating, reserving and preempting alike.
// `known` saves classifying a single pod.
Planned plan_group(const Decisions& decisions, const Group& group, Room& room, FitClass* known = nullptr);

}  // namespace rota
