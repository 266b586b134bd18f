#pragma once

#include "replay/report_io/output.h"
#include "replay/report_io/parameters.h"
#include "tools/cli/arguments.h"

namespace rota {

// An export that carries on where it broke off: one with --cursor, or one that follows a daemon.
void print_resumable_export(const ReportParameters& parameters, const Arguments& arguments, Output& output);

}  // namespace rota
