#pragma once

#include <stop_token>

#include "replay/reports/reports.h"
#include "tools/http/call.h"

namespace rota {

// Answers with one of the audit reports. Many rows are streamed no faster than the client reads them, and given up if
// the client goes. It throws only before anything is sent; a later failure cuts the connection. If damage or a bad
// verdict follows some output, the error carries that output.
void reply_with_report(const Call& call, ReportKind kind, const Report& report, const LogReader& log,
                       Estimator& estimator, const std::stop_token& stop);

}  // namespace rota
