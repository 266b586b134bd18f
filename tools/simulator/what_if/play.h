#pragma once

#include <optional>
#include <string>

#include "engine/loop/loop.h"
#include "replay/log/log_writer.h"
#include "tools/simulator/what_if/recording.h"

namespace rota::what_if {

struct Scenario {
  std::optional<QueuesFileRead> queues;  // Unset keeps the recorded configuration, with its changes.
  Labels settings;                       // Keys of the ConfigMap, in place of the recorded ones.
  LoopOptions loop;
  Duration overtime{};  // How long it may go on after the recorded log's end.
};

// Recorded commands that could not be carried out, as when their queue is missing or their application has ended.
struct FailedCommands {
  std::size_t count = 0;
  std::string first_cause;
};

struct Played {
  Time end;  // With the recording, or as much later as the pods need to get as far as they had.
  std::size_t pods_not_arrived = 0;
  FailedCommands failed_commands;
};

// Plays the recording on the built-in cluster, into `log`, which must be empty. Its progress is counted in pods.
// docs/what-if.md says what it assumes.
Played play(const Recording& recording, const Scenario& scenario, LogWriter& log, Output& output);

}  // namespace rota::what_if
