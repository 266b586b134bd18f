#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>

#include "engine/projector/state.h"

namespace rota {

// The request that applies to a live pod: its PodGroup's, or else its own. Unset if there is none.
inline const Shared<TopologyRequest>& topology_of(const Pod& pod) {
  return pod.group != nullptr && pod.group->terms->topology ? pod.group->terms->topology
                                                            : pod.spec.membership->topology;
}

// What goes together: an application's placeholders, a pod group's picked members, or one pod whose place depends on
// a topology, which then shares no fate with the others of its class. It is the id of that application, group or pod.
enum class GangId : Seq { None = 0 };

inline GangId gang_id_of(const PodGroup& group) { return GangId{static_cast<Seq>(group.id)}; }

inline GangId gang_id_of(const Pod& pod) {
  if (pod.spec.placeholder) return GangId{static_cast<Seq>(pod.app_id)};
  if (!pod.spec.membership) return GangId::None;
  if (pod.pick != Pick::None) return GangId{static_cast<Seq>(pod.group_id)};
  return topology_of(pod) ? GangId{static_cast<Seq>(pod.id)} : GangId::None;
}

inline bool is_gang_member(const Pod& pod) { return gang_id_of(pod) != GangId::None; }
inline bool are_of_one_gang(const Pod& first, const Pod& second) {
  return is_gang_member(first) && gang_id_of(first) == gang_id_of(second);
}

// The unit of scheduling: Pending pods of one application that get their nodes together or not at all. A single pod
// is a group of one. It is valid until an event changes one of them.
class Group {
 public:
  // The group of a Pending pod. Unset while members are missing, or once its gang has been given up.
  static std::optional<Group> of(const Pod& pod);
  static std::optional<Group> of(const State& state, GangId gang);
  static std::optional<Group> gang_of(const App& app);
  static std::optional<Group> picked_of(const PodGroup& group);

  // A pod group that is about to start, with its pending extras. Unset if it has none, or is no such group.
  std::optional<Group> with_extras(Time now) const;

  // Never empty. The oldest of the lowest priority comes first, and the rest are in log order.
  std::span<const Pod* const> members() const { return {members_.data(), members_.size()}; }
  const Pod& first() const { return *members_.front(); }
  const App& app() const { return *first().app; }
  bool is_gang() const { return is_gang_member(first()); }
  GangId gang_id() const { return gang_id_of(first()); }
  // Of all members together.
  const Resources& request() const { return members_.size() > 1 ? gang_request_ : first().request(); }
  // As of the member that stays longest.
  RunTime run_time() const;

 private:
  void add(const Pod& pod);

  boost::container::small_vector<const Pod*, 1> members_;
  Resources gang_request_;
};

// What the pod's request, or its gang's, needs beyond the quota that is held for it.
Resources beyond_holds(const Pod& pod, const Resources& request);

// What the application's waiting pods of this shape must get at once: one pod's request, or its gang's total.
Resources amount_waited_for(const State& state, const App& app, ShapeId shape);

}  // namespace rota
