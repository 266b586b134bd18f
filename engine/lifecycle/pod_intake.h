#pragma once

#include <functional>
#include <string>

#include "engine/lifecycle/held_pods.h"
#include "engine/lifecycle/shape_table.h"

namespace rota {

// How a pod's object was learned of.
struct Sighting {
  bool gone = false;
  bool late = false;  // Rota was not watching when it changed.
  // It is newer than every bind that was confirmed, so if it has no node, the cluster has forgotten that bind.
  bool authoritative = false;
};

// Logs what differs between a pod's object and the state.
class PodIntake {
 public:
  struct Options {
    std::string scheduler_name;
    bool observing = false;
    // Hears of each object of ours that is Pending, Allocated or Rejected once it has been taken in.
    std::function<void(const Pod&, const PodObject&)> on_unbound;
    // Likewise of each that is doomed.
    std::function<void(const Pod&, const PodObject&)> on_doomed;
    // Whether a doomed pod's object has yet to show its deletion.
    std::function<bool(const Pod&)> is_deletion_due;
  };

  // Registers its own observers with the journal.
  PodIntake(Journal& journal, Transitions& transitions, const Catalog& catalog, Options options);

  void take_in(Newcomer pod, Sighting sighting);
  // For a pod that a complete list lacks.
  void note_missing(const Pod& pod);
  // Takes every pod off a node that is about to be removed, and remembers those that would return with it.
  void vacate(const Node& node);
  // Tries again the pods that were held for this.
  void release(HeldPods::Until until, const std::string& name = "");
  // Takes in anew the rejected pods that were left to wait, if they came no later than that event.
  void retry_rejected(Seq up_to);

  HeldPods& held() { return held_; }

 private:
  // Each of these returns the pod, or null if it is not in the state afterwards.
  const Pod* add(Newcomer& pod, Sighting sighting, const Pod* tombstone);
  const Pod* revisit_ended(const Pod& tombstone, Newcomer& pod, Sighting sighting);
  const Pod* revisit_live(const Pod& known, Newcomer& pod, Sighting sighting);

  const Pod& add_ours(const Newcomer& pod, bool returns);
  void follow_node(const Pod& pod, const Node& node, Cause cause, bool late);
  void follow_spec(const Pod& pod, const PodObject& object);
  void follow_phase(const Pod& pod, const PodObject& object, Sighting sighting);
  bool is_spared(const PodObject& object) const;

  Journal& journal_;
  const State& state_;
  Transitions& transitions_;
  const Catalog& catalog_;
  Options options_;
  ShapeTable shapes_;
  Admission admission_;
  HeldPods held_;
};

}  // namespace rota
