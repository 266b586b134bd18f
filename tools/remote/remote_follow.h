#pragma once

#include "tools/remote/remote_report.h"

namespace rota {

// An export that follows a daemon's log. The daemon keeps nothing open for it: each request asks for the rows up to
// the head, and the next starts there. Throws as fetch_report() does, and InputError if the log becomes another.
void follow_export(const RemoteDaemon& daemon, ReportParameters parameters, Output& output);

}  // namespace rota
