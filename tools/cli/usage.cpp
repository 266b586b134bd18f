#include "tools/cli/report_command.h"

namespace rota {
namespace {

Command usage_command() {
  return report_command(
      {.name = "usage",
       .summary = "Show resource-hours and waits in a window, for chargeback",
       .usage = "[--from TIME] [--to TIME] [--by GROUP] [--output table|json|csv]",
       .details = "A pod is billed for its request while it holds a node, running pods too. Preempted work and\n"
                  "placeholders are shown apart.\n\n"
                  "  rota usage --data DIR --from 2026-01-01T00:00:00Z --to 2026-02-01T00:00:00Z --output csv\n"
                  "  rota usage --data DIR --from 7d --by label:cost-center",
       .flags = {{"from", "TIME", "The window's start: an RFC 3339 time or a duration ago; by default the log's"},
                 {"to", "TIME", "Its end, exclusive; by default now if a daemon has the log, else its last event"},
                 {"by", "GROUP", "queue, user, app, namespace or label:KEY", "queue"},
                 {"output", "FORM", "table, json or csv", "table"}}});
}

const CommandRegistration kUsageRegistration(usage_command);

}  // namespace
}  // namespace rota
