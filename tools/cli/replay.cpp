#include "tools/cli/report_command.h"

namespace rota {
namespace {

Command replay_command() {
  return report_command(
      {.name = "replay",
       .summary = "Show a view as it stood at any point of the log",
       .usage = "[--at POINT] [--view VIEW] [--output table|json]",
       .details = "A point stands for the end of the frame that holds it, so no view shows half a decision.\n\n"
                  "  rota replay --data DIR --view queues --at 2026-01-05T03:00:00Z\n"
                  "  rota replay --data DIR --view apps --at 90m --output json",
       .flags = {at_flag(),
                 {"view", "VIEW", "counts, queues, apps, pods, nodes or history", "counts"},
                 table_or_json_flag(),
                 {"from-start", "", "Ignore snapshots, and fold every event", "", Flag::Takes::Nothing}}});
}

const CommandRegistration kReplayRegistration(replay_command);

}  // namespace
}  // namespace rota
