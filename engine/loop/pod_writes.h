#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>
#include <unordered_map>

#include "engine/lifecycle/device_keeper.h"
#include "engine/lifecycle/held_pods.h"
#include "engine/lifecycle/transitions.h"
#include "engine/loop/attempts.h"
#include "engine/loop/conditions.h"
#include "engine/model/catalog.h"

namespace rota {

// The writes that a pod's state calls for: binding its volumes, naming its claim, binding it, deleting it, or failing
// it.
class PodWrites : public Observer {
 public:
  PodWrites(Journal& journal, Transitions& transitions, const Catalog& catalog, const DeviceKeeper& devices,
            const HeldPods& held, const Conditions& conditions, TicketRoll& tickets);

  void saw(const Pod& pod, const PodObject& object);
  bool is_ending_due(const Pod& pod) const { return endings_.contains(pod.id); }
  // False if the answer is to someone else's write.
  bool receive(const Answered& answer);
  // May record events, if a volume plan has come to an end or a pod has lost its claims.
  void dispatch();

  std::size_t under_way() const { return attempts_.under_way(); }
  std::optional<Time> next_due() const { return earliest(attempts_.next_due(), volume_deadlines_.next()); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void pod_forgotten(PodId pod) override;
  void group_changed(const PodGroup& group) override;
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  enum class Write : std::uint8_t { Volume, NameClaim, Bind, Fence, Mark, Delete, Fail };
  struct Sent {
    Write write{};
    NodeId node{};
  };
  struct VolumeWork {
    bool written = false;
    std::string last_write;  // Its object and version, so that it is not repeated before the watch shows it.
  };

  void note(const Pod& pod);
  void dispatch(const Pod& pod);
  template <typename T>
  void send(const Pod& pod, Write write, T&& action);
  void bind(const Pod& pod);
  void delete_the_cancelled();
  void advance_volumes(const Pod& pod);
  void receive_bind(const Pod& pod, const Answered& answer);
  void receive_fence(const Pod& pod, const Answered& answer);
  void receive_naming(const Pod& pod, const Answered& answer);
  void receive_volume(const Pod& pod, const Answered& answer);
  void receive_ending(const Pod& pod, Write write, const Answered& answer);

  Journal& journal_;
  Transitions& transitions_;
  const Catalog& catalog_;
  const DeviceKeeper& devices_;
  const HeldPods& held_;  // A live pod is among them if its object names a node that is not known.
  const Conditions& conditions_;
  Attempts<PodId> attempts_;
  boost::unordered_flat_map<PodId, Sent> sent_;
  std::map<PodId, Write> endings_;  // The next write for a doomed or rejected pod.
  // Deletions count against the binds under way, so those of a large application must wait here.
  std::set<PodId> cancelled_;
  std::set<PodId> cancelled_under_way_;
  std::map<GroupId, std::set<PodId>> withheld_;
  std::set<PodId> named_;  // Allocated pods to whose status the claim for their plain requests has been written.
  std::map<PodId, VolumeWork> volumes_;
  Agenda<PodId> volume_deadlines_;
};

}  // namespace rota
