#pragma once

#include <stop_token>

#include "tools/daemon/options.h"

namespace rota {

// Schedules on the calling thread until a stop is requested. It outlasts any trouble with the API server. It throws,
// with a message fit to show, if a file or the address is unusable, if the data directory is locked, damaged or
// another cluster's, if the replica is refused, or if a commit fails or cannot be read back.
void run_daemon(DaemonOptions options, const std::stop_token& stop);

}  // namespace rota
