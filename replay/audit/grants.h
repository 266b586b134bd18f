#pragma once

#include <unordered_map>

#include "replay/audit/fold.h"

namespace rota::audit {

// What a pod holds once it has moved onto a node.
struct Grant {
  Shared<PodShape> shape;
  Shared<DevicePlan> plan;
};

// A pod's devices, and its charge for them, are logged after its move, in the same frame. This looks ahead to them, for
// a report that tells of the move.
class Grants {
 public:
  // `fold` must outlive it.
  explicit Grants(const Fold& fold) : fold_(fold) {}

  // For the PodMoved of that number, which the fold is about to apply.
  Grant of(const Pod& pod, Seq move);

 private:
  void read(const Frame& frame);
  Shared<PodShape> shape_in(const Frame& frame, ShapeId id) const;

  const Fold& fold_;
  Seq frame_read_ = 0;
  std::unordered_map<Seq, Grant> by_move_;  // A part is unset if the frame leaves it as it is.
};

}  // namespace rota::audit
