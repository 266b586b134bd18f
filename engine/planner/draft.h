#pragma once

#include <deque>

#include "engine/planner/planner.h"

namespace rota {

// A plan in the making. While it lives, the Placer answers as if its members were on their nodes.
class Draft {
 public:
  Draft(Placer& placer, Room& room, Plan& plan) : placer_(placer), room_(room), plan_(plan) {}

  Placer& placer() const { return placer_; }
  Room& room() const { return room_; }
  const Plan& plan() const { return plan_; }

  // On this node, or on that of the room's choice if it is null. Nothing changes if it fails.
  bool add(const Pod& pod, FitClass& fit, const Node* node = nullptr);
  bool would_add(const Pod& pod, FitClass& fit, const Node& node);
  std::size_t size() const { return trials_.size(); }
  void remove_last();
  void cut_to(std::size_t members);
  void clear() { cut_to(0); }

 private:
  Placer& placer_;
  Room& room_;
  Plan& plan_;
  std::deque<Placer::Trial> trials_;  // One for each member.
};

}  // namespace rota
