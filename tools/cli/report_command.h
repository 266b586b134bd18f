#pragma once

#include "replay/audit/reports.h"
#include "tools/cli/command.h"

namespace rota {

// `type` must outlive it.
Command command_for(const ReportType& type);

// These two are for a command that adds to what command_for() does.

// The flags that are parameters of the report.
ReportParameters parameters_in(const Arguments& arguments, const ReportType& type);
// Runs `print`, and gives what it throws its exit status.
int run_report(const std::function<int()>& print);

}  // namespace rota
