#pragma once

#include <set>
#include <span>
#include <vector>

#include "engine/preemption/clearance.h"
#include "engine/preemption/victims.h"

namespace rota {

// A trial that knows which pods it has moved, so that none is moved twice.
class Paper {
 public:
  // `outer` is the one that it lies on, if any.
  Paper(Placer& placer, const Paper* outer) : trial_(placer), outer_(outer) { trial_.count_on_clearing(); }

  bool has_moved(const Pod& pod) const {
    return moved_.contains(pod.id) || (outer_ != nullptr && outer_->has_moved(pod));
  }

  void add(const Pod& pod, const Node& node);
  void remove(const Pod& pod);
  void remove(const Victim& victim);
  void remove(const Victims& victims);
  void put_back(const Victim& victim);

  // Also for one that the planner puts on its node.
  void note_moved(const Pod& pod);
  std::size_t moves() const { return history_.size(); }
  // For moves that an inner trial has undone.
  void forget_moves(std::size_t down_to);

  // Plays out what is under way on the node: terminating pods go, and those who wait for that come.
  void look_ahead(const Node& node, const Pod& asker);
  void look_ahead_on_all(const State& state, const Pod& asker);
  // Has all who wait for room come, if they could matter to one of the askers from another node.
  void look_ahead_everywhere(const Clearance& clearance, std::span<const Pod* const> askers);

 private:
  Placer::Trial trial_;
  const Paper* outer_;
  std::set<PodId> moved_;
  std::vector<PodId> history_;
};

}  // namespace rota
