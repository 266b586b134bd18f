#pragma once

#include <optional>

#include "engine/loop/loop.h"
#include "replay/audit/document.h"
#include "replay/audit/output.h"
#include "replay/log/log_writer.h"

namespace rota::what_if {

struct Scenario {
  std::optional<QueuesFileRead> queues;  // Unset keeps the recorded configuration, with its changes.
  LoopOptions loop;
  bool keeps_completing_timeout = true;  // The one that the log shows replaces the one in `loop`.
  Duration overtime{};                   // How long it may go on after the recorded log's end.
};

// Plays the workload of `recorded` on the built-in cluster, into `log`, which must be empty. Returns the waits,
// utilisation and preemptions of both runs, by queue. docs/what-if.md says what it assumes.
audit::Document play_again(const LogReader& recorded, Scenario scenario, LogWriter& log, Output& output);

}  // namespace rota::what_if
