#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tools/simulator/parts/admission.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota::simulated {

// The controller of LeaderWorkerSets, and of the StatefulSets between them and their pods. A group's leader is named
// NAME-GROUP, and its workers NAME-GROUP-1, NAME-GROUP-2 and so on. They go when it has gone.
class WorkerSets {
 public:
  // From a pod's going to its successor's coming.
  static constexpr Duration kPause = std::chrono::seconds(1);

  WorkerSets(Calendar& calendar, Store& store, Admission& admission, const SimulatedCluster::NoticeSink& notices)
      : calendar_(&calendar), store_(&store), admission_(&admission), notices_(&notices) {}

  void submit(WorkerSetManifest spec);
  void observe(const PodObject& pod, bool gone);
  void observe(const LeaderWorkerSetObject& set, bool gone);

 private:
  struct WorkerSet {
    WorkerSetManifest spec;
    std::map<std::int64_t, Calendar::Timer> timers;  // By group.
  };

  void sync_group(const WorkerSetManifest& spec, std::int64_t group);
  // Index 0 is the leader. Returns whether the pod was admitted.
  bool create_pod(const WorkerSetManifest& spec, std::int64_t group, std::int64_t index, const Owner& owner);

  Calendar* calendar_;
  Store* store_;
  Admission* admission_;
  const SimulatedCluster::NoticeSink* notices_;
  std::map<std::string, WorkerSet> by_key_;
};

}  // namespace rota::simulated
