#pragma once

#include "replay/reports/reports.h"
#include "tools/cli/command.h"

namespace rota {

// It asks kDefaultServer unless it is told otherwise. `type` must outlive it.
Command command_for(const ReportType& type);

// Likewise for one that lists work: `print` runs it, and reads its operands.
Command everyday_command_for(const ReportType& type, int (*print)(const Arguments&));

// The flags that are parameters of the report.
ReportParameters parameters_in(const Arguments& arguments, const ReportType& type);

}  // namespace rota
