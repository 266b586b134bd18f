#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/commands.h"
#include "engine/model/device_objects.h"
#include "tools/simulator/manifest.h"

// A log's workload without the scheduler's decisions: what people and controllers did to the cluster, and the
// commands that people gave.

namespace rota::what_if {

// When something was done, from the start of the recording or from a moment in a pod's life.
struct Cue {
  Duration after{};
  // Much can happen in one instant, and what reacts to a decision must not come before it. So this is how many frames
  // of that instant had been committed.
  std::size_t frames_before = 0;
  Seq seq = 0;  // Orders cues that are otherwise equal.
};

using PodIndex = std::uint64_t;

struct Arrive {
  PodIndex pod = 0;
};

// This and the next two are about the pod whose step they are.
struct Change {
  Shared<PodShape> shape;
  Labels labels;
  RunTime run_time;
};

struct Delete {};

struct MakeClaims {};

// This and Remove are about any object but a pod.
struct Put {
  Shared<Object> object;
};

struct Remove {
  Kind kind{};
  std::string name_space;
  std::string name;
};

using Deed = std::variant<Arrive, Change, Delete, MakeClaims, Put, Remove, CommandRequest>;

struct Step {
  Cue cue;
  Deed deed;
};

inline bool is_deletion(const Step& step) { return std::holds_alternative<Delete>(step.deed); }

struct RecordedClaim {
  std::string name;
  bool is_shared = false;  // If not, its pod owns it.
  ResourceClaimBody body;  // Allocated if its pod comes with a node.
};

// What the log tells of a pod after its arrival, which may be weeks later.
struct Fate {
  std::string node_name;  // If it came with one.
  std::string problem;    // Why it could not be read, if so.
  Conduct conduct;
  std::vector<RecordedClaim> claims;  // Of devices.
  bool is_in_window = true;           // If not, it came later, but its owner may now start earlier.
  bool was_placed = false;            // In the log, as is the next.
  bool has_ended = false;
  std::optional<Time> cancelled;  // The command ends it, if it is there by then.
  std::vector<Step> from_arrival;
  std::vector<Step> from_placement;  // Its own later steps, and the arrivals of the pods that it owns.

  bool owes_progress() const { return was_placed || has_ended; }
};

}  // namespace rota::what_if
