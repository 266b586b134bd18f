#pragma once

#include "replay/report_io/parameters.h"
#include "tools/cli/arguments.h"
#include "tools/cli/terminal_output.h"

namespace rota {

// `rota get --watch`. It goes on until the output ends.
void watch_listing(const ReportParameters& parameters, const Arguments& arguments, TerminalOutput& terminal);

}  // namespace rota
