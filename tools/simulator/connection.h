#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/simulator/simulated_cluster.h"

namespace rota {

// What lies between a scheduler and the built-in cluster, which must outlive it. This one is instant and loses
// nothing but what is under way when the scheduler stops. Tests derive from it to add faults.
class Connection : public Cluster {
 public:
  // The seed decides how lists are shuffled.
  explicit Connection(SimulatedCluster& cluster, std::uint64_t seed = 0) : cluster_(cluster), shuffles_(seed) {}

  SimulatedCluster& cluster() const { return cluster_; }

  // A scheduler starts, whose log has all that the pod watch said up to `version`; empty for a new log. It will
  // receive the rest of that watch, and then a shuffled list of each kind.
  virtual void open(std::string_view version);
  virtual void close();

  void perform(std::vector<Effect> effects) override { cluster_.perform(std::move(effects)); }
  // What has arrived by the cluster's time. Nothing while it is closed.
  virtual std::vector<Input> receive();
  // When something that is under way arrives.
  virtual std::optional<Time> next_arrival() const;

  // No watch will be resumed from before this version.
  void forget_up_to(std::string_view version);
  // The next watch cannot be resumed.
  void expire_history();

 protected:
  Listed shuffled_list(Kind kind);

 private:
  std::vector<Input> drain_cluster();

  SimulatedCluster& cluster_;
  std::uint64_t shuffles_;
  bool open_ = false;
  std::vector<Input> opening_;
  std::deque<Observed> pod_history_;
  std::uint64_t history_start_ = 0;  // The history has every event after this version.
};

}  // namespace rota
