#pragma once

#include "replay/log/log_reader.h"
#include "replay/report_io/document.h"
#include "replay/report_io/output.h"

namespace rota::audit {

// What `rota info` prints. Of a damaged log it writes what it can, and then throws DamagedLog.
void write_info(const LogReader& log, Rendering rendering, Output& output);

}  // namespace rota::audit
