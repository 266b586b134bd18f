#pragma once

#include <functional>

#include "replay/audit/document.h"
#include "replay/audit/reports.h"
#include "tools/cli/command.h"

namespace rota {

// Completes a command that prints the report of its own name: adds the flags that say where the log is, and runs it
// with its own flags as the report's parameters, plus any that `operands` makes of the rest of the command line.
Command report_command(Command command, std::function<ReportParameters(const Arguments&)> operands = {});

Flag at_flag();
Flag table_or_json_flag();
Flag limit_flag();

// What table_or_json_flag() was given.
audit::Rendering chosen_rendering(const Arguments& arguments);

}  // namespace rota
