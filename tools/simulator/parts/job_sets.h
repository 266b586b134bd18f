#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/simulator/parts/workloads.h"

namespace rota::simulated {

// The controller of JobSets. Their Jobs are named NAME-REPLICATEDJOB-0, NAME-REPLICATEDJOB-1 and so on.
class JobSets {
 public:
  JobSets(Calendar& calendar, Store& store, Workloads& workloads)
      : calendar_(&calendar), store_(&store), workloads_(&workloads) {}

  // Of one that exists, only `suspend` changes.
  void submit(JobSetManifest spec);
  void observe(const PodObject& pod, bool gone);
  void observe(const JobObject& job, bool gone);
  void observe(const JobSetObject& set, bool gone);

 private:
  struct JobSet {
    JobSetManifest spec;
    std::vector<std::vector<std::string>> jobs;  // The keys of this attempt's Jobs, by replicated job.
    std::set<std::string> pods;                  // The UIDs of those that exist.
    std::int64_t restarts = 0;
    bool is_restarting = false;  // Its Jobs come again once the last attempt's pods have gone.
    std::optional<Time> finished;
    Calendar::Timer timer;
  };

  void sync_soon(std::string_view uid);
  void sync(JobSet& set);
  Workloads::Outcome outcome_of(const JobSet& set) const;
  bool is_met(const JobSet& set, const JobDependency& dependency) const;
  void submit_jobs(JobSet& set, std::size_t place);
  void remove_jobs(const JobSet& set, bool finished_too);

  Calendar* calendar_;
  Store* store_;
  Workloads* workloads_;
  std::map<std::string, JobSet, std::less<>> by_uid_;
};

}  // namespace rota::simulated
