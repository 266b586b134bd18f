#pragma once

#include <cstdint>
#include <string>

#include "engine/schedule/pod_notes.h"

namespace rota {

// Why an ask waits.
struct Finding {
  // Which of its pods call for more nodes: those that quotas would let run, or all if those play no part.
  enum class Demand : std::uint8_t { None, All, EachWithinQuota, AllWithinQuota };

  Obstacle obstacle;
  std::string causes;  // The obstacle without its numbers. It is logged again only when this changes.
  Demand demand = Demand::None;
  Resources request;         // Of each pod, or of all, as the demand has it.
  Shared<PodNote> note;      // For the pods that call for nodes. Unset for none.
  Shared<PodNote> overflow;  // For the rest.
  const void* suitable_nodes = nullptr;
  bool is_own = false;  // Only a change of its own pods or claims can end it.

  bool says_the_same(const Finding& other) const {
    return causes == other.causes && demand == other.demand && overflow->causes == other.overflow->causes;
  }
};

// The obstacle without its numbers.
std::string causes_of(const Obstacle& obstacle);
// With no note yet.
Finding finding_of(Obstacle obstacle, bool is_own = false);

}  // namespace rota
