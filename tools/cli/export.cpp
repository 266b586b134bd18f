#include "tools/cli/report_command.h"

namespace rota {
namespace {

Command export_command() {
  return report_command(
      {.name = "export",
       .summary = "Write the audit trail as JSON Lines or CSV",
       .usage = "[--what ROWS] [--format jsonl|csv] [FILTERS]",
       .details = "Rows are in log order, and no two have one seq. To resume with no gap or repeat, give --from the\n"
                  "last seq that you have, plus 1.\n\n"
                  "  rota export --data DIR --app spark-1\n"
                  "  rota export --data DIR --what summaries --format csv --queue root.etl --from 30d\n"
                  "  rota export --data DIR --from 48213 --follow",
       .flags = {{"what", "ROWS", "transitions, events, summaries or config", "transitions"},
                 {"format", "FORM", "jsonl or csv", "jsonl"},
                 {"from", "POINT", "Inclusive: a sequence number, an RFC 3339 time, or a duration ago"},
                 {"to", "POINT", "Exclusive"},
                 {"app", "ID", "Only this application and its pods"},
                 {"queue", "PATH", "Only this queue and those below it"},
                 {"user", "NAME", "Only this user's applications"},
                 {"follow", "", "Keep writing rows as the daemon logs them", "", Flag::Takes::Nothing}}});
}

const CommandRegistration kExportRegistration(export_command);

}  // namespace
}  // namespace rota
