#pragma once

#include <unordered_map>
#include <vector>

#include "engine/planner/planner.h"

namespace rota {

// The room that some nodes will have at one time. Headroom is the caller's concern.
class FutureRoom : public Room {
 public:
  struct Offer {
    const Node* node = nullptr;
    Resources room;
  };

  // Earlier offers are taken first.
  FutureRoom(Placer& placer, std::vector<Offer> offers);

  const Node* take_node(const Pod& pod, FitClass& fit) override;
  Resources most_room(const Pod& pod, const Node& node) override;
  bool take(const Pod& pod, FitClass& fit, const Node& node) override;
  void give_back() override;
  DomainRule domain_rule() const override { return DomainRule::RoomiestNow; }

  // How many offers it has looked at.
  std::size_t effort() const { return effort_; }

 private:
  bool take(const Pod& pod, FitClass& fit, Offer& offer);
  Offer* find_offer(const Node& node);

  Placer& placer_;
  std::vector<Offer> offers_;
  std::unordered_map<ShapeId, std::size_t> cursors_;  // Where the last member of each shape went.
  std::unordered_map<NodeId, Offer*> by_node_;        // Made for the first search.
  std::vector<std::pair<const Pod*, Offer*>> taken_;
  std::size_t effort_ = 0;
};

}  // namespace rota
