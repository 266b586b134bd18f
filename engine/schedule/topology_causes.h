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
  // Before each batch of questions. On a large cluster, answers outlive it for a moment.
  void begin();
  // Set if the batch has used such an answer.
  std::optional<Time> recheck() const { return recheck_; }

 private:
  struct Answer {
    std::optional<DomainLack> lack;
    std::uint64_t batch = 0;
  };

  const Decisions& decisions_;
  std::map<std::string, Answer> answers_;
  std::uint64_t batch_ = 0;
  Time expiry_;
  std::optional<Time> recheck_;
};

}  // namespace rota
