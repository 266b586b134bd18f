#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/planner/domain_lack.h"
#include "engine/schedule/finding.h"

namespace rota {

// Finds out whether a gang waits for its topology request. Equal gangs share one answer.
class TopologyCauses {
 public:
  explicit TopologyCauses(const Decisions& decisions) : decisions_(decisions) {}

  // Unset if its request, if it has one, is understood.
  std::optional<Finding> of_unsupported(const Group& gang) const;
  // Unset if it has no request, or would not fit without. Adds the nodes that it reads to `steps`.
  std::optional<Finding> of_lacking_domain(const Group& gang, std::size_t& steps);
  // Before the answers may have changed.
  void forget() { lacks_.clear(); }

 private:
  const Decisions& decisions_;
  std::map<std::string, std::optional<DomainLack>> lacks_;
};

}  // namespace rota
