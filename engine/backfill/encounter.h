#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "engine/backfill/clash.h"
#include "engine/schedule/lengths.h"

namespace rota {

// The tests of one holder, for one group that wants room now. It is valid until the next event.
class Encounter {
 public:
  // What a plan puts on each of its nodes.
  using Loads = std::map<NodeId, Resources>;

  // `kinds` has one member of each kind.
  Encounter(Guard& guard, const Group& group, std::span<const Pod* const> kinds);

  Guard& guard() const { return guard_; }
  // Whether the work would take guarded headroom, or could be in the holder's way on its nodes.
  bool takes_guarded_room(const Loads& loads) const;
  bool may_clash() const { return clash_.is_possible(); }
  bool leaves_headroom() const;
  // Whether the holder's plan stands as it is, with that much on the node.
  bool leaves_alone(const Node& node, const Resources& load) const;
  bool leaves_nodes_alone(const Loads& loads) const;
  // False if the holder needs all the room that it is planned on.
  bool may_do_with_other_nodes() const;
  // Whether other nodes would do for the holder at the same time. Costs a search.
  bool leaves_other_nodes(const Plan& plan, const Loads& loads) const;

  // The longest work that would end in time.
  Lengths allowance() const;
  bool ends_in_time() const;
  // Whether it belongs to a running driver whose end the holder needs.
  bool serves_needed_driver() const;
  // Whether it is within a guarantee, and takes only headroom, or nodes, that others have borrowed.
  bool reclaims_headroom() const;
  bool reclaims_nodes(const Loads& loads) const;

 private:
  const Queue* find_reclaiming_queue() const;
  bool is_counted_on(const Pod& driver) const;

  Guard& guard_;
  const Decisions& decisions_;
  const Group& group_;
  RunTime run_time_ = group_.run_time();
  Clash clash_;
};

}  // namespace rota
