#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "engine/model/commands.h"
#include "engine/projector/state.h"
#include "tools/simulator/script.h"

namespace rota {

inline constexpr std::size_t kLargestProposal = std::size_t{1} << 20U;  // In bytes.

// Who submits a manifest, and where. What is empty is left to the manifest.
struct Submitter {
  std::string name_space;  // For objects that name none.
  std::string queue;
  Caller caller;
  bool overrides_user = false;  // Otherwise the caller is only the user of pods that name none.
};

// The manifest of a dry run: one application's Pods or workloads, with any objects that they name.
class Proposal {
 public:
  // Throws InputError, naming the file and line.
  Proposal(const ManifestFile& file, const Submitter& submitter);

  std::set<std::string> namespaces() const;

  struct Arrivals {
    std::vector<Object> objects;     // For ForecastOptions.
    std::vector<std::string> notes;  // A sentence for each thing that is taken otherwise than it is written.
  };
  // What the API server and the controllers would make of it at once. `known` are objects that the cluster has; the
  // file's own come before them, and what the log tells of a namespace after. Throws InputError.
  Arrivals arrivals_at(const State& state, Time now, std::vector<Object> known = {}) const;

 private:
  std::string file_;
  Script script_;
};

}  // namespace rota
