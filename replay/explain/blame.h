#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "replay/explain/holdings.h"
#include "replay/explain/lacks.h"
#include "replay/explain/overtakers.h"
#include "replay/log/event_listener.h"

namespace rota::audit {

// Follows a fold through the waits of an application, or of its pod `focus`, to find who held what it lacked and who
// overtook it. A frame costs only the nodes and pods that it changes, unless it changes what is lacking.
class Blame : public EventListener {
 public:
  // `scope` must outlive it.
  Blame(AppId app, PodId focus, std::size_t limit, const Scope& scope)
      : app_(app), focus_(focus), holdings_(scope), overtakers_(limit, scope) {}

  // These two enclose each stretch of the log that it hears.
  void resume(const State& state);
  void pause(Time time);
  // Before the last pause(), if the wait goes on.
  void note_present() { holdings_.note_present(); }

  void before_event(const State& state, Seq seq, const Event& event) override;
  void after_frame(const State& state) override;

  void add_to(Document& document, OtherTeams& others);

 private:
  // What the present frame has changed.
  struct Changes {
    bool of_shortage = false;
    bool of_everything = false;
    std::vector<NodeId> nodes;
    std::vector<PodId> pods;
    std::vector<AppId> apps;
    std::vector<ChosenPod> starts;
    std::vector<Seq> ended;  // Applications, and pods of other schedulers.
  };

  void note_app(AppId app);
  void note_pod(const Pod& pod);
  void note_hold(const State& state, const RoomHoldSet& set);
  void note_move(const Pod& pod, const PodMoved& move, Seq seq, Time now);
  void follow_shortage(const State& state);
  void find_first_waiter(const State& state, PodId from);
  void review_changes(const State& state);
  void review(const Node& node, Time now);
  void review_holds(const State& state);
  void review(const App& app, Time now);
  Resources held_by(const Pod& pod);
  void weigh(Time now);

  AppId app_;
  PodId focus_;
  Lacks lacks_;
  PodId first_waiter_{};  // The oldest that is still Pending.
  std::unordered_map<NodeId, Resources> lacks_by_node_;
  std::set<GroupId> holding_groups_;
  Resources nodes_lacking_;  // How many lack each resource. Under a limit, all do.
  Resources weights_;        // That, over time.
  Time weighed_;
  Changes changes_;
  Holdings holdings_;
  Overtakers overtakers_;
};

}  // namespace rota::audit
