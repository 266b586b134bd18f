#pragma once

#include <map>
#include <set>
#include <vector>

#include "engine/journal/journal.h"
#include "engine/model/agenda.h"
#include "engine/planner/plan.h"

namespace rota {

// Keeps the room and the quota of a member that broke its group, for a while.
class RoomHolds {
 public:
  explicit RoomHolds(Journal& journal);

  // The pod is a member.
  void pod_changed(const Pod& pod, const PodBefore& before);
  // Before their room can go to anyone else.
  void record_losses();
  // Members have been allocated by this plan.
  void use_up(const PodGroup& group, const Plan& plan);
  // Ends those that are over, or more than the group lacks.
  void trim(const PodGroup& group);

  std::optional<Time> next_due() const { return ends_.next(); }
  std::vector<GroupId> take_due() { return ends_.take_due(journal_.now()); }

 private:
  std::int64_t most_holds_of(const PodGroup& group) const;

  Journal& journal_;
  std::set<PodId> being_deleted_;  // By someone else than Rota. Their room is held once they leave it.
  std::vector<std::pair<GroupId, RoomHold>> losses_;
  Agenda<GroupId> ends_;
};

}  // namespace rota
