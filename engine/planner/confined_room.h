#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <span>

#include "engine/planner/planner.h"

namespace rota {

// Another room, in which some members keep to a domain each. Searches in it are paced by its owner.
class ConfinedRoom : public Room {
 public:
  ConfinedRoom(Room& whole, std::size_t members) : whole_(whole), members_(members) {}

  // None of them may be taken at the time.
  void confine(std::span<const Pod* const> pods, const Region& area);
  // Of the searches that have failed since this was last asked.
  std::int64_t take_steps() { return std::exchange(steps_, 0); }

  const Node* take_node(const Pod& pod, FitClass& fit) override;
  void note_failed_search(std::int64_t steps) override { steps_ += steps; }
  Resources most_room(const Pod& pod, const Node& node) override { return whole_.most_room(pod, node); }
  bool take(const Pod& pod, FitClass& fit, const Node& node) override;
  void give_back() override { whole_.give_back(); }
  bool takes_victims() const override { return whole_.takes_victims(); }
  const Region* area_of(const Pod& pod) const override;
  std::optional<std::vector<const Node*>> only_nodes() const override;

 private:
  Room& whole_;
  std::size_t members_;
  boost::unordered_flat_map<PodId, const Region*> areas_;
  std::map<std::pair<const Region*, ShapeId>, std::size_t> cursors_;  // Where the last such member went.
  std::int64_t steps_ = 0;
};

}  // namespace rota
