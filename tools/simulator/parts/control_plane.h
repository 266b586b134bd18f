#pragma once

#include <string>
#include <vector>

#include "tools/simulator/parts/budgets.h"
#include "tools/simulator/parts/device_claims.h"
#include "tools/simulator/parts/job_sets.h"
#include "tools/simulator/parts/kubelets.h"
#include "tools/simulator/parts/volumes.h"
#include "tools/simulator/parts/worker_sets.h"
#include "tools/simulator/parts/workloads.h"

namespace rota::simulated {

// The store and all that acts on it. Its parts and their timers point at each other, so a copy is only a backup: it
// does nothing until it is assigned back to the original.
struct ControlPlane {
  // The arguments must outlive it.
  ControlPlane(Time start, UidSource& uids, std::vector<std::string>& overcommits,
               const SimulatedCluster::NoticeSink& notices);

  // Creates or updates the object. Returns why it was refused, if it was.
  std::optional<std::string> submit(Manifest manifest);
  void remove(const Manifest& manifest);
  // Shows a change to every controller.
  void announce(const Observed& change);

  Calendar calendar;
  Store store;
  Admission admission;
  Collector collector;
  Kubelets kubelets;
  Workloads workloads;
  JobSets job_sets;
  WorkerSets worker_sets;
  Budgets budgets;
  Volumes volumes;
  DeviceClaims device_claims;
};

}  // namespace rota::simulated
