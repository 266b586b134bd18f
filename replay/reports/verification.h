#pragma once

#include <optional>

#include "replay/log/log_reader.h"
#include "replay/report_io/document.h"
#include "replay/report_io/output.h"
#include "replay/report_io/parameters.h"
#include "replay/verify/noted_head.h"

namespace rota::audit {

struct VerificationOptions {
  Rendering rendering = Rendering::Table;
  bool every_frame = false;
  std::optional<NotedHead> head;
  std::optional<NamedFile> dump;
};

// What `rota verify` prints. If the result is "failed", it then throws FaultsFound.
void write_verification(const LogReader& log, const VerificationOptions& options, Output& output);

}  // namespace rota::audit
