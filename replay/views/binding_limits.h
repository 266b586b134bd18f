#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/projector/state.h"

namespace rota {

// One queue's maximum of one resource, or its `maxapplications`. Root's maximum is the cluster's capacity.
struct BindingLimit {
  const Queue* queue = nullptr;
  std::string_view resource;  // Empty for the limit on applications.
  Amount used = 0;
  Amount limit = 0;
  bool blocks = false;  // Work of the queue that was asked about waits for it.

  double share() const { return limit > 0 ? static_cast<double>(used) / static_cast<double>(limit) : 1; }
};

// Tells which limit is nearest to stopping each queue. The state must outlive it and must not change.
class BindingLimits {
 public:
  explicit BindingLimits(const State& state);

  // Of the limits from the queue up to root, one that blocks, or else the fullest; of equals, the lowest. A resource
  // that only some pods ask for counts if the queue's do. `demand` is the queue's.
  std::optional<BindingLimit> of(const Queue& queue, const Resources& demand) const;

 private:
  const State& state_;
  // A queue whose work waits, and the path and resource of the limit.
  std::set<std::tuple<const Queue*, std::string_view, std::string_view>> blocked_;
};

// The resources of which the queue has less than its guarantee, though its pods wait for more.
std::vector<std::string_view> below_guarantee(const Queue& queue, const Resources& demand);

}  // namespace rota
