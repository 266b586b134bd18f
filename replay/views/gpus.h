#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

// A GPU is whatever `service.deviceResources` names. It is stranded if it is free, but its node has too few for any pod
// that waits for such GPUs.

namespace rota {

// Of one resource. What a cordoned node has, or what is held for a group, is not free.
struct GpuFigures {
  struct Model {
    std::string_view name;
    Amount total = 0;
    Amount free = 0;
  };

  std::string_view resource;
  Amount total = 0;
  Amount free = 0;
  Amount stranded = 0;
  std::int64_t stranded_nodes = 0;
  Amount smallest_request = 0;  // Of a pod that waits. 0 if none does.
  std::vector<Model> models;
  std::string recommendation;  // For `queues.yaml`. Empty if nodes are packed by this resource already.
};

// It reads each application's waiting shapes once, and no pod that waits. It is valid until the state changes.
class GpuView {
 public:
  explicit GpuView(const State& state);

  Resources stranded_on(const Node& node) const;
  // For each resource that some node has. This reads every node.
  std::vector<GpuFigures> figures() const;

 private:
  bool is_stranded(std::string_view resource, Amount free) const { return free > 0 && free < smallest_.get(resource); }

  const State& state_;
  std::vector<std::string_view> resources_;
  Resources smallest_;
};

}  // namespace rota
