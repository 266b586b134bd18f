#pragma once

#include <string>

#include "engine/lifecycle/device_keeper.h"
#include "engine/lifecycle/group_intake.h"
#include "engine/lifecycle/held_pods.h"
#include "engine/lifecycle/loop_options.h"
#include "engine/lifecycle/shape_table.h"
#include "engine/lifecycle/time_limits.h"

namespace rota {

// How a pod's object was learned of.
struct Sighting {
  bool gone = false;
  bool late = false;  // Rota was not watching when it changed.
  // It is newer than every bind that was confirmed, so if it has no node, the cluster has forgotten that bind.
  bool authoritative = false;
};

// What intake needs of the loop, which owns the frames and the writes to the cluster.
class IntakeHost {
 public:
  virtual ~IntakeHost() = default;
  // The cluster ends a pod that holds a node, for this reason. The pod moves next.
  virtual void evicted(const Pod& pod, const std::string& reason) = 0;
  // After the object of a pod of ours has been taken in, if the pod is Pending, Allocated, Rejected or doomed.
  virtual void saw(const Pod& pod, const PodObject& object) = 0;
  // Whether a doomed pod's object has yet to show its deletion.
  virtual bool is_deletion_due(const Pod& pod) const = 0;
  // Between objects, where a frame may end.
  virtual void pause() = 0;
};

// Logs what differs between a pod's object and the state.
class PodIntake {
 public:
  // Registers its own observers with the journal.
  PodIntake(Journal& journal, Transitions& transitions, TimeLimits& limits, Catalog& catalog,
            const LoopOptions& options, IntakeHost& host);

  void take_in(Newcomer pod, Sighting sighting);
  // For a pod that a complete list lacks.
  void note_missing(const Pod& pod);
  // Takes every pod off a node that is about to be removed, and remembers those that would return with it.
  void vacate(const Node& node);
  // Tries again the pods that were held for this.
  void release(HeldPods::Until until, const std::string& name = "");
  // Takes in anew the rejected pods that were left to wait, if they came no later than that event.
  void retry_rejected(Seq up_to);

  GroupIntake& groups() { return groups_; }
  const GroupIntake& groups() const { return groups_; }
  DeviceKeeper& devices() { return devices_; }
  HeldPods& held() { return held_; }
  const HeldPods& held() const { return held_; }

 private:
  // Each of these returns the pod, or null if it is not in the state afterwards.
  const Pod* add(Newcomer& pod, Sighting sighting, const Pod* tombstone);
  const Pod* add_succeeded_member(Newcomer& pod, Sighting sighting);
  const Pod* revisit_ended(const Pod& tombstone, Newcomer& pod, Sighting sighting);
  const Pod* revisit_live(const Pod& known, Newcomer& pod, Sighting sighting);

  // `kept` is the spec of a pod that was Lost and returns.
  const Pod& add_ours(const Newcomer& pod, const std::optional<PodSpec>& kept);
  // The application that the pod joins, which is made if there is none.
  Admission::Result find_home(const Newcomer& pod, const PodIdentity& identity, const PodGroup* group, bool must_join);
  // `since` is when the cluster says that it came to the node, if Rota did not see that.
  void follow_node(const Pod& pod, const Node& node, Cause cause, bool late, std::optional<Time> since);
  void follow_spec(const Pod& pod, const PodObject& object);
  void follow_phase(const Pod& pod, const PodObject& object, Sighting sighting);
  bool is_spared(const PodObject& object) const;

  Journal& journal_;
  const State& state_;
  Transitions& transitions_;
  TimeLimits& limits_;
  const Catalog& catalog_;
  const LoopOptions& options_;
  IntakeHost& host_;
  ShapeTable shapes_;
  DeviceKeeper devices_;
  Admission admission_;
  GroupIntake groups_{journal_, catalog_, admission_, /*keeps_terms=*/options_.is_forecast};
  HeldPods held_;
};

}  // namespace rota
