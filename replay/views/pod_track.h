#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/projector/state.h"

namespace rota {

// For whom a pod was preempted, as far as the viewer may know.
struct Preemption {
  Seq seq = 0;
  Time time;
  PreemptionRule rule = PreemptionRule::None;
  std::string application;
  AppId instance{};
  std::string pod;
  bool is_hidden = false;  // It was for another team's work.
};

void write_preemption(JsonWriter& json, const Preemption& preemption);

// One pod's line of a timeline.
struct PodTrack {
  struct Step {
    Time time;
    PodState state{};
    std::string reason;
    Seq seq = 0;  // 0 if retention has dropped its event.
  };

  // A pod that the log is adding.
  PodTrack(const PodSpec& pod, Time waiting_since, Seq seq);
  // A pod whose earlier events are gone.
  explicit PodTrack(const Pod& pod);

  void follow(const PodMoved& move, Seq seq, Time time);
  // The members of its object, but for its node.
  void write(JsonWriter& json, Time now) const;

  PodSpec spec;
  std::vector<Step> steps;
  NodeId node{};  // The last that it held.
  std::optional<Time> allocated;
  std::optional<Time> bound;
  std::optional<Time> ended;
  Shared<PodEnd> end;
  std::optional<Cause> cause;  // What first set it on its way out.
  std::string cause_message;
  std::optional<Preemption> preemption;
};

}  // namespace rota
