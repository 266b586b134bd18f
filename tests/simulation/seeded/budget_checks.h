#pragma once

#include <optional>
#include <set>
#include <string>

#include "engine/projector/state.h"
#include "replay/log/log_writer.h"
#include "tools/files/scratch_directory.h"

// What must hold of budgets. Each check throws InvariantViolation.

namespace rota {

// Nothing starts or preempts under a budget that is spent. `state` is as it was just before the event.
void check_against_budgets(const State& state, const Event& event);

// A real copy of a log, to ask `rota usage` about.
class Accountant {
 public:
  // The frame that starts a log replaces the last log.
  void see(const Frame& frame, const State& after);
  // What each budget has spent is the usage of its window. `state` is the fold of the frames.
  void check(const State& state) const;

 private:
  // Usage goes by a pod's own user, and a budget by its application's. These have had pods for which that differs.
  std::set<std::string> mingled_users_;
  std::optional<ScratchDirectory> scratch_;
  std::optional<LogWriter> log_;
};

}  // namespace rota
