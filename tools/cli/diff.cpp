#include "tools/cli/report_command.h"

namespace rota {
namespace {

Command diff_command() {
  return report_command(
      {.name = "diff",
       .summary = "Show what changed between two points of the log",
       .usage = "--from POINT [--to POINT]",
       .details =
           "It compares the two states that 'rota replay --at' shows, and also lists what came and went between\n"
           "them. Sequence number 0 is the empty state.\n\n"
           "  rota diff --data DIR --from 2026-01-05T02:00:00Z --to 2026-01-05T03:00:00Z\n"
           "  rota diff --data DIR --from 10m",
       .flags = {{"from", "POINT", "A sequence number, an RFC 3339 time, or a duration ago"},
                 {"to", "POINT", "The later point; by default the head"},
                 table_or_json_flag(),
                 limit_flag()}});
}

const CommandRegistration kDiffRegistration(diff_command);

}  // namespace
}  // namespace rota
