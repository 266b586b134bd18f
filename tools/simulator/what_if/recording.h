#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "engine/lifecycle/loop_options.h"
#include "replay/log/log_reader.h"
#include "replay/report_io/output.h"
#include "tools/simulator/what_if/node_changes.h"
#include "tools/simulator/what_if/spool.h"

namespace rota::what_if {

// The part of a log that is asked about. It may reach past either end of the log.
struct Window {
  std::optional<Time> from;  // Inclusive.
  std::optional<Time> to;    // Exclusive.
};

// A window's workload, which can be played any number of times.
struct Recording {
  Window window;
  Time start;  // This and `end` are the window, cut to the log.
  Time end;
  Script added_nodes;
  std::vector<DeviceClassObject> device_classes;  // They exist from the start.
  std::unique_ptr<Spool> spool;
  std::optional<Duration> completing_timeout;  // As the log shows it, if it does.
  std::size_t pods = 0;                        // In the window.
  std::size_t pods_that_owe_progress = 0;
};

// Rota's pods ask for the scheduler that `loop` names, and the recorded configuration is in its namespace. It remarks
// on pods that cannot be played as they were. Throws InputError if there is no pod to play.
Recording record(const LogReader& log, const Window& window, const NodeChanges& nodes, const LoopOptions& loop,
                 Output& output);

}  // namespace rota::what_if
