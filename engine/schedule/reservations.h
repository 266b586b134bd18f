#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "engine/planner/planner.h"
#include "engine/schedule/wakeups.h"

namespace rota {

// Looks after the room that is reserved for pods that have preempted, and for DaemonSet pods: serves those pods first,
// and ends the reservations that are no longer of use. It looks only at those that a change may concern.
class Reservations : public Observer {
 public:
  // Returns how many pods it has allocated.
  using Allocate = std::function<std::size_t(const Plan&)>;

  Reservations(const Decisions& decisions, const Wakeups& wakeups);

  // Ends the reservations whose pod is paused or held, lacks headroom or a slot, or whose node no longer qualifies.
  void review();
  // Allocates the pods and gangs that hold some: on their own nodes, or else on any. Returns how many pods.
  std::size_t serve(const Allocate& allocate);

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void app_commanded(const App& /*app*/, const Queue& /*leaf_before*/) override { touch_all(); }
  void budget_changed(const Queue& /*queue*/, const std::string& /*user*/) override { touch_all(); }
  void pause_changed(const Queue& /*queue*/) override { touch_all(); }
  void node_changed(const Node& node) override { touch(&node); }
  void queue_changed(const Queue& /*queue*/) override { touch_all(); }
  void config_changed() override { touch_all(); }
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  // Single pods, and gangs.
  struct Waiters {
    std::set<PodId> pods;
    std::set<GangId> gangs;

    void add(const Pod& pod);
    void add(const Waiters& others);
  };
  struct Gang {
    std::set<PodId> members;
    Resources request;
  };
  // Pods that limits, and amounts of room, treat alike.
  using Lot = std::tuple<AppId, GangId, ShapeId, ReservationKind>;

  void track(const Pod& pod);
  void untrack(const Pod& pod, const PodBefore& before);
  void touch(const Node* node);
  void touch_all();
  Waiters waiters_on(const std::set<NodeId>& nodes) const;
  const Pod* find_waiting(PodId pod) const;

  bool lacks_headroom(const Pod& pod, const Resources& request) const;
  bool node_still_serves(const Pod& pod, const Resources& request);
  bool gang_keeps_nodes(GangId id);
  // Whether `fits` holds once the pods that are leaving any node have gone. Any change concerns the waiter then.
  bool is_cleared_from_afar(const Pod& waiter, const std::function<bool()>& fits);
  void release(const Pod& pod);

  // The most of each resource that one of these nodes has beyond its reservations.
  Resources most_spare(const std::set<NodeId>& nodes) const;
  Waiters waiters_that_fit_in(const Resources& room) const;
  std::size_t serve_on_their_nodes(const std::set<PodId>& pods, const Allocate& allocate);
  std::size_t serve_on_any_node(const std::set<PodId>& pods, const Allocate& allocate);
  std::size_t serve_gang(GangId id, const Allocate& allocate);

  const Decisions& decisions_;
  Sleeper node_review_;
  std::map<Lot, std::map<PodId, const Pod*>> lots_;
  std::set<Lot> limited_lots_;                     // Those that may be under some limit.
  std::map<ShapeId, std::set<Lot>> movable_lots_;  // Those that may take another node.
  std::map<GangId, Gang> gangs_;
  std::map<PodId, const Pod*> leaving_;
  Waiters restless_;  // More than free room matters to these, so a change anywhere may concern them.
  Waiters to_review_;
  Waiters to_serve_;
  std::set<NodeId> nodes_to_review_;
  std::set<NodeId> nodes_to_serve_;
  bool has_news_ = true;
};

}  // namespace rota
