#pragma once

#include <string>

#include "replay/log/log_reader.h"

namespace rota {

// Serves the web page and the routes that read on a log, and on what a writer adds to it. It writes nothing, so the
// process may end at any moment. It throws, with a message fit to show, if the address is unusable, the log is
// damaged, or another log takes its place.
[[noreturn]] void run_viewer(LogReader log, const std::string& listen);

}  // namespace rota
