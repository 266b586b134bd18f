#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/gang/gang_keeper.h"
#include "engine/gang/group_clocks.h"
#include "engine/planner/decisions.h"
#include "engine/queues/group.h"
#include "engine/schedule/line.h"

namespace rota {

// Decides whose clock runs: of the gangs that wait for the same room or limit, only that of the first in line. It hears
// of a gang whenever that is tried in vain, so a restart rebuilds it, and it looks only at the first of equal gangs.
class GangTurns : public Observer {
 public:
  GangTurns(const Decisions& decisions, GangKeeper& keeper, GroupClocks& group_clocks, Line& line,
            const Wakeups& wakeups);

  // Only such gangs are its concern.
  static bool has_clock(const Group& gang);
  // The lane's gang does not fit. If its clock waits for room for one member, the setback is widened to that.
  void note_setback(const Lane& lane, const Group& gang, Setback& setback);
  // It fits, but a holder keeps it out.
  void note_reserved(const Lane& lane, const Group& gang);
  // Starts and stops clocks, once every lane has been tried. That opens those gangs' lanes again.
  void settle();

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void group_changed(const PodGroup& group) override;
  void app_commanded(const App& app, const Queue& leaf_before) override;
  void budget_changed(const Queue& queue, const std::string& /*user*/) override { pause_changed(queue); }
  void pause_changed(const Queue& queue) override;

 private:
  // What gangs have in common that wait for just the same.
  struct Need {
    const Queue* leaf = nullptr;
    const Usage* account = nullptr;  // That is at its limit. Null if they wait for nodes. It is only compared.
    std::string resource;            // That this account lacks; empty for a slot.
    std::vector<ShapeId> shapes;
    std::string user;  // These are left empty where no limit or budget tells them apart.
    std::string group;
    bool holds_nodes = false;
    auto operator<=>(const Need&) const = default;
  };
  struct Waiter;
  // No decision depends on the order of the needs.
  using Files = std::map<Need, std::map<PodRank, Waiter*>>;
  struct Waiter {
    GangId id{};
    const App* app = nullptr;
    const PodGroup* group = nullptr;  // Null for placeholders.
    std::optional<Files::iterator> file;
    PodRank rank;
    std::vector<PodId> examples;  // A member of each shape.
    NodeId home{};                // A node that a member could use, as last seen.
    bool is_reserved = false;
    bool awaits_victims = false;
    bool awaits_own_pods = false;  // Of its last run, whose room it may need.
    bool awaits_budget = false;    // It would fit but for a spent budget for one model.
    bool is_holder = false;
    bool is_behind = false;   // The first of another file has the turn.
    bool lacks_room = false;  // For even one member, and it is tried again when room opens.

    bool is_running() const { return (group != nullptr ? group->deadline : app->gang.deadline).has_value(); }
    const Need& need() const { return (*file)->first; }
    bool is_first() const { return file && (*file)->second.begin()->second == this; }
    bool is_excused() const { return is_reserved || awaits_victims || awaits_own_pods || awaits_budget; }
  };
  class Front;

  Waiter& enter(const Lane& lane, const Group& gang, const std::optional<Shortfall>& limit);
  void leave_file(Waiter& waiter);
  void forget(GangId gang);
  void follow_clock(const Waiter& waiter);
  void set_clock(const Waiter& waiter, bool runs);
  void update(const Waiter& waiter, bool& flag, bool value);
  void track_victim(const Pod& pod);
  bool awaits_victims(const Pod& member) const;
  void follow_holder(Waiter& waiter);
  std::vector<Waiter*> firsts_in_order() const;
  bool can_begin(const Waiter& waiter);

  const Decisions& decisions_;
  GangKeeper& keeper_;
  GroupClocks& group_clocks_;
  Line& line_;
  Sleeper holder_news_;
  std::map<GangId, Waiter> waiters_;
  Files files_;
  std::set<GangId> running_;   // The waiters whose clock runs.
  std::set<GangId> holders_;   // Those that are a leaf's holder, with or without patience.
  std::set<GangId> saw_room_;  // For one member, since the last settle(). Later work may have taken it.
  // Victims that are overdue only since their grace period is so long, and the gangs that they die for.
  std::map<PodId, GangId> slow_victims_;
  std::multiset<GangId> with_slow_victims_;
  bool is_stale_ = false;
};

}  // namespace rota
