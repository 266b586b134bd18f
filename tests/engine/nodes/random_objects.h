#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "engine/model/objects.h"

namespace rota {

// Draws nodes, pods and volume objects from a vocabulary so small that they often bear on each other.
class RandomObjects {
 public:
  // Nodes are named by the numbers below `nodes`.
  RandomObjects(std::uint32_t seed, std::size_t nodes) : engine_(seed), nodes_(nodes) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool chance(std::size_t percent) { return below(100) < percent; }
  template <typename T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  // Long, so that the order of two often hangs on their last bytes.
  static std::string node_name(std::size_t number) { return "worker-pool-abc" + std::to_string(number); }
  std::string node_name() { return node_name(below(nodes_)); }
  NodeSpec node(const std::string& name);
  Resources allocatable();

  PodShape shape();
  Resources request();
  Labels pod_labels();
  std::string name_space() { return one_of({"red", "red", "red", "blue"}); }
  Shared<std::vector<ClaimUse>> claims();

  // A namespace or a volume object.
  Object catalog_object();

 private:
  std::string numbered(const std::string& prefix, std::size_t bound) { return prefix + std::to_string(below(bound)); }
  std::string topology_key();
  NodeSelectorTerm node_term();
  std::optional<LabelSelector> pod_selector();
  AffinityTerm affinity_term();
  SpreadConstraint spread();
  ClaimObject claim();
  VolumeObject volume();

  std::mt19937 engine_;
  std::size_t nodes_;
};

}  // namespace rota
