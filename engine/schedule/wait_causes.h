#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "engine/schedule/finding.h"
#include "engine/schedule/line.h"
#include "engine/schedule/topology_causes.h"

namespace rota {

Shared<PodNote> note_on_limit(const State& state, const App& app, const Obstacle& limit, const Resources& request,
                              bool behind_others);

// Finds out why asks wait, and changes nothing. Every lane must be parked.
class WaitCauses {
 public:
  WaitCauses(const Decisions& decisions, const Line& line) : decisions_(decisions), line_(line) {}

  // Before each batch of find().
  void begin();
  // False once the batch has read its share of nodes and members. It may go on, but is then slow.
  bool has_time() const;
  std::size_t steps() const { return steps_; }
  // Unset for pods that are being deleted.
  std::optional<Finding> find(const Ask& ask);
  // When a diagnosis that the batch has used, and that may be out of date, will be made anew.
  std::optional<Time> recheck() const { return earliest(recheck_, topology_.recheck()); }

  void note_new_surroundings() { ++surroundings_; }
  void note_new_occupancy() { ++occupancy_; }
  void clear() { diagnoses_.clear(); }

 private:
  struct Diagnosed {
    std::shared_ptr<FitClass> fit;
    Diagnosis diagnosis;
    std::uint64_t surroundings = 0;
    std::uint64_t occupancy = 0;
    Time time;
    Shared<PodNote> note;
  };

  Finding of_pods(const Ask& ask);
  Finding of_gang(GangId gang, const Pod& pod);
  Finding of_placeholders(const App& app);
  Finding of_members(const Group& gang);
  std::optional<Finding> of_obstacle_to_all(const Group& gang);
  std::optional<Finding> of_limit_on_devices(const Group& group);
  std::optional<Finding> of_reserved(const Pod& pod, const Resources& request, Finding::Demand demand) const;
  std::optional<Finding> of_limit(const Pod& pod, const Resources& request) const;
  const Diagnosed& diagnose(const Pod& pod, const std::shared_ptr<FitClass>& fit);

  const Decisions& decisions_;
  const Line& line_;
  std::unordered_map<const FitClass*, Diagnosed> diagnoses_;
  TopologyCauses topology_{decisions_};
  std::map<GangId, Finding> gangs_;  // In this batch.
  std::size_t steps_ = 0;            // The same.
  std::optional<Time> recheck_;
  std::uint64_t surroundings_ = 0;  // Counts changes of nodes and volumes.
  std::uint64_t occupancy_ = 0;     // Counts pods that come to a node or leave it.
};

}  // namespace rota
