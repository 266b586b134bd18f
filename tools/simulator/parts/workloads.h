#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>

#include "tools/simulator/parts/admission.h"
#include "tools/simulator/parts/collector.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota::simulated {

// The controllers of Jobs and Deployments. Their pods are named NAME-0, NAME-1 and so on, each name once. For an
// Indexed Job the number is the index, and its later pods are NAME-INDEX-1, NAME-INDEX-2 and so on.
class Workloads {
 public:
  using Spec = std::variant<JobManifest, DeploymentManifest>;
  enum class Outcome : std::uint8_t { None, Complete, Failed };

  Workloads(Calendar& calendar, Store& store, Admission& admission, Collector& collector,
            const SimulatedCluster::NoticeSink& notices)
      : calendar_(&calendar), store_(&store), admission_(&admission), collector_(&collector), notices_(&notices) {}

  void submit(Spec spec);
  void remove(const Spec& spec);
  void observe(const PodObject& pod, bool gone);
  void observe(const JobObject& job, bool gone);
  void observe(const NamespaceObject& name_space, bool gone);

  // Each takes a Job's key. When a Job gets its outcome, its object is written.
  Outcome outcome_of(const std::string& key) const;
  // Whether as many pods run or have succeeded as it runs at once.
  bool is_ready(const std::string& key) const;

 private:
  struct ActivePod {
    std::string key;
    std::int64_t index = 0;
  };
  struct Workload {
    Spec spec;
    std::string key;
    Shared<std::vector<Owner>> owner;
    std::map<std::string, ActivePod> active;  // By UID, and so oldest first.
    std::int64_t made = 0;                    // For an Indexed Job, the first index that has had no pod.
    std::set<std::int64_t> lost_indexes;
    std::map<std::int64_t, std::int64_t> retries;  // By index.
    std::int64_t succeeded = 0;
    std::int64_t failed = 0;
    std::int64_t failures_in_a_row = 0;
    Time retry_at;
    std::optional<Time> started;
    std::optional<Time> finished;
    Outcome outcome = Outcome::None;
    Calendar::Timer timer;
  };

  const Workload* find_job(const std::string& key) const;
  void sync(const std::string& uid);
  // Returns when it must be looked at again, if that does not depend on its pods.
  std::optional<Time> sync_job(Workload& job, const JobManifest& spec);
  std::optional<Time> scale(Workload& workload, std::int64_t wanted);
  // Gives the next pod its name, and returns its index.
  std::int64_t name_pod(Workload& workload, Metadata& meta) const;
  bool create_pod(Workload& workload);
  void erase(const std::string& uid);

  Calendar* calendar_;
  Store* store_;
  Admission* admission_;
  Collector* collector_;
  const SimulatedCluster::NoticeSink* notices_;
  std::map<std::string, Workload> by_uid_;
  std::map<std::string, std::string> uids_;  // By "NAMESPACE/NAME KIND".
};

}  // namespace rota::simulated
