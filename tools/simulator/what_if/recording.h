#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "replay/audit/output.h"
#include "replay/log/log_reader.h"
#include "tools/simulator/manifest.h"

// A log's workload without the scheduler's decisions: what people and controllers did to the cluster.

namespace rota::what_if {

// When something was done, from the start of the log or from a moment in a pod's life.
struct Cue {
  Duration after{};
  // Much can happen in one instant, and what reacts to a decision must not come before it. So this is how many frames
  // of that instant had been committed.
  std::size_t frames_before = 0;
  Seq seq = 0;  // Orders cues that are otherwise equal.
};

using PodIndex = std::size_t;

struct Arrive {
  PodIndex pod = 0;
};

struct Change {
  PodIndex pod = 0;
  Shared<PodShape> shape;
  Labels labels;
  RunTime run_time;
};

struct Delete {
  PodIndex pod = 0;
};

// Any object but a pod.
struct Put {
  Shared<Object> object;
};

struct RemoveNode {
  std::string name;
};

struct Step {
  Cue cue;
  std::variant<Arrive, Change, Delete, Put, RemoveNode> action;
};

struct RecordedPod {
  PodObject object;
  std::optional<Duration> run_for;
  std::optional<Duration> grace;
  bool fails = false;
  Shared<PodEnd> end;
  bool was_placed = false;  // In the log, as is the next.
  bool has_ended = false;
  std::vector<Step> from_arrival;
  std::vector<Step> from_placement;  // Its own later steps, and the arrivals of the pods that it owns.
};

struct CapacityChange {
  Time time;
  Resources capacity;
};

struct Recording {
  Time start;
  Time end;
  std::vector<Step> from_start;
  std::vector<RecordedPod> pods;
  std::vector<CapacityChange> capacity;
  std::optional<Duration> completing_timeout;  // As the log shows it, if it does.
  std::size_t pods_with_claims = 0;
  std::size_t pods_cut_short = 0;  // By their queue's limit, so how long they needed is unknown.
};

// Rota's pods ask for `scheduler_name`, and the recorded configuration is in a ConfigMap in `home_namespace`.
Recording record(const LogReader& log, const std::string& scheduler_name, const std::string& home_namespace,
                 Output& output);

}  // namespace rota::what_if
