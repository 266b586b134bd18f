#pragma once

#include <stop_token>

#include "replay/log/log_reader.h"
#include "tools/http/call.h"

namespace rota {

// Answers with one of the audit reports. A long one is streamed no faster than the client reads it, and is given up if
// the client goes. It throws only before anything is sent; a later failure cuts the connection.
void reply_with_report(const Call& call, std::string_view name, const LogReader& log, Time now,
                       const std::stop_token& stop);

}  // namespace rota
