#pragma once

#include <algorithm>

#include "tests/simulation/seeded/racks.h"

namespace rota {

// A group's members, counted anew.
struct RollCall {
  explicit RollCall(const PodGroup& group) {
    for (const auto& [id, pod] : group.pods) {
      if (pod->state == PodState::Pending && !pod->doom) waiting.push_back(pod);
      if (is_standing(pod->state)) standing.push_back(pod);
      if (pod->state == PodState::Succeeded) succeeded.push_back(pod);
    }
    const std::int64_t lacking = group.terms->minimum - std::ssize(standing) - std::ssize(succeeded);
    shortfall = group.is_given_up ? 0 : static_cast<std::size_t>(std::max<std::int64_t>(lacking, 0));
  }

  bool is_broken() const { return !standing.empty() && shortfall > 0; }

  Members waiting;
  Members standing;
  Members succeeded;
  std::size_t shortfall = 0;
};

// Those that must go together, or none if members are missing.
Members members_due(const PodGroup& group);

}  // namespace rota
