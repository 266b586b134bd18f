#pragma once

#include <stop_token>
#include <string>

#include "tools/daemon/term.h"

namespace rota {

// The loop checks this too, but by then we would have taken that cluster's Lease, logged a gap or shipped its log.
class ClusterCheck {
 public:
  // The parts must outlive it.
  ClusterCheck(DaemonParts& parts, std::stop_token stop) : parts_(parts), stop_(std::move(stop)) {}

  // Throws InputError unless the UID from the log in `place` is empty or this cluster's. Returns false if a stop is
  // requested before the API server answers.
  bool require(const std::string& logged, const std::string& place);

 private:
  DaemonParts& parts_;
  std::stop_token stop_;
  std::string found_;
};

}  // namespace rota
