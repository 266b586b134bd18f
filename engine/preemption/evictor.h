#pragma once

#include <vector>

#include "engine/planner/decisions.h"
#include "engine/preemption/victims.h"

namespace rota {

// Takes victims off their nodes: back into the line if no bind has been sent for them, and else by a deletion.
class Evictor {
 public:
  explicit Evictor(const Decisions& decisions) : decisions_(decisions) {}

  // Binds go out between turns, so none has been sent for a pod that is allocated after this.
  void begin_turn();
  void note_allocation(PodId pod) { just_allocated_.push_back(pod); }

  // Returns how many pods go. `asker` is null if it is for a quota.
  std::size_t evict(const Victims& victims, PreemptionRule rule, const Pod* asker);

 private:
  bool is_bind_unsent(const Pod& pod);

  const Decisions& decisions_;
  std::vector<PodId> just_allocated_;
  std::size_t sorted_ = 0;  // Its size when it was last sorted.
};

}  // namespace rota
