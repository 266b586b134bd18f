#pragma once

#include <stop_token>
#include <string>

#include "replay/log/log_reader.h"

namespace rota {

// Serves the web page and the routes that read on a log, and on what a writer adds to it, until a stop is requested.
// It writes nothing. It throws, with a message fit to show, if the
// address is unusable, the log is damaged, or another log takes its place.
void run_viewer(LogReader log, const std::string& listen, const std::stop_token& stop);

}  // namespace rota
