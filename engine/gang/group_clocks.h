#pragma once

#include <set>

#include "engine/lifecycle/transitions.h"
#include "engine/model/agenda.h"

namespace rota {

// What time does to a pod group that waits: the warning of missing members, its timeout if it asks for one, and the
// end of a broken one in a queue that gives up.
class GroupClocks {
 public:
  GroupClocks(Journal& journal, Transitions& transitions) : journal_(journal), transitions_(transitions) {}

  // After a change. Once all its members are picked, its clock runs only in its turn, by the next two.
  void follow(const PodGroup& group);
  void start(const PodGroup& group);
  void stop(const PodGroup& group);
  // It has been removed.
  void forget(GroupId group);

  void fire();
  std::optional<Time> next_due() const;

 private:
  void follow_timeout(const PodGroup& group, const App* app);
  void time_out(const PodGroup& group);
  void give_up(const PodGroup& group);

  Journal& journal_;
  Transitions& transitions_;
  Agenda<GroupId> deadlines_;
  Agenda<GroupId> surrenders_;
  Agenda<GroupId> warnings_;
  std::set<GroupId> warned_;
};

// Whether its clock is one that runs only in its turn.
inline bool takes_turns(const PodGroup& group) {
  return group.spec->claim->timeout && group.standing == 0 && group.picked > 0;
}

}  // namespace rota
