#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tests/harness/transcript.h"
#include "tests/simulation/seeded/replicas/tally.h"

namespace rota {

struct TrialOptions {
  bool faults = true;
  Transcript* transcript = nullptr;  // If set, it gets the workload and all that happens.
  bool bucket = false;               // Replicas take turns at scheduling, and ship their log to a bucket.
  replicas::Tally* tally = nullptr;  // If set, it counts the rare paths that they take.
  bool devices = false;              // These two give any seed what only some have.
  bool budgets = false;
};

// Plays the seed's random workload, lets it come to rest without faults, and then empties the cluster. Returns what
// went wrong, if anything did. The seed alone decides all that happens.
std::optional<std::string> run_trial(std::uint64_t seed, const TrialOptions& options = {});

}  // namespace rota
