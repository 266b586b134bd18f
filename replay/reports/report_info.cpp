#include "replay/reports/info.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"

namespace rota::audit {
namespace {

Report prepare_info(Parameters& given) {
  const Rendering rendering = rendering_in(given);
  return {content_type_of(rendering),
          [rendering](const LogReader& log, Output& output) { write_info(log, rendering, output); }};
}

}  // namespace

ReportType info_report() {
  return {.name = "info",
          .route = "log",  // The route /info is about the daemon, and has other fields.
          .summary = "Show the log's id, format version, cluster, range, head hash and size",
          .usage = "[--output table|json]",
          .details = "It reads only the end of the log. 'rota verify' checks all of it.",
          .parameters = {rendering_parameter()},
          .prepare = prepare_info};
}

}  // namespace rota::audit
