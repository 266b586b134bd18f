#pragma once

#include <string>
#include <unordered_map>

#include "tools/simulator/what_if/node_changes.h"
#include "tools/simulator/what_if/recorded_devices.h"
#include "tools/simulator/what_if/timeline.h"

namespace rota::what_if {

// Turns what a log says about the configuration, the nodes and the namespaces into steps.
class RecordedCluster {
 public:
  // The references must outlive it.
  RecordedCluster(Timeline& timeline, NodeFilter& nodes, RecordedDevices& devices, std::string home_namespace)
      : timeline_(timeline), nodes_(nodes), devices_(devices), home_namespace_(std::move(home_namespace)) {}

  void start_from(const State& base);
  void note_config(const Configuration& config);
  void note_node(const NodeSpec& node, bool is_new);
  void note_node_removal(const std::string& name);
  void note_namespace(const AppSpec& app);
  // `state` is that before the leaf is defined.
  void note_quota(const State& state, const QueueConfig& leaf);

 private:
  void note_namespace(const std::string& name, const std::string& parent_queue, const QueueQuota& quota);

  Timeline& timeline_;
  NodeFilter& nodes_;
  RecordedDevices& devices_;
  std::string home_namespace_;
  std::unordered_map<std::string, Labels> namespaces_;  // Their annotations, by name.
};

}  // namespace rota::what_if
