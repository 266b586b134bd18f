#pragma once

#include <optional>
#include <vector>

#include "engine/planner/seats.h"
#include "engine/topology/domain_rooms.h"

namespace rota {

// Places one set by the procedure of docs/topology.md, beside what the draft has.
class SetPlacing {
 public:
  SetPlacing(const State& state, const MemberSet& set, const Region& bounds, Draft& draft);

  // Takes the first candidate that works, from that number on, and returns its number. Nothing changes if none does.
  std::optional<std::size_t> place(std::size_t first_candidate);
  // Nodes that it has counted, and members that it has tried.
  std::int64_t steps() const { return steps_; }

 private:
  // A member that goes near a node, but not where a count of room has put it.
  struct Follower {
    const Pod* pod = nullptr;
    const Node* anchor = nullptr;
    const Region* bounds = nullptr;
  };

  bool rejoin_standing();
  bool rejoin(const Pod& pod, const Region& pin, NearestSeats& nearest);
  const Node& anchor_for(const Pod& pod) const;

  std::optional<std::size_t> place_anew(std::size_t first_candidate);
  bool take_held_room();
  DomainRooms survey(const Region& region, bool only_held = false);
  std::vector<const Region*> candidates_in(const DomainRooms& rooms);
  bool place_in(const Region& candidate, const DomainRooms& rooms);
  bool seat(const std::vector<const Node*>& nodes);
  bool add_followers(const std::vector<Follower>& followers);

  const MemberSet& set_;
  const Region& bounds_;
  Draft& draft_;
  std::vector<const Node*> held_;  // For the gang, once for each hold that is unused.
  // Of the members that no standing one pins: a place for each that room is counted for, which is null where a slice
  // lacks a member; those of them that have the commonest shape; and the rest.
  std::vector<const Pod*> seating_;
  std::vector<const Pod*> commonest_;
  std::vector<const Pod*> unlike_;
  std::int64_t steps_ = 0;
};

}  // namespace rota
