#include "replay/log/repair.h"

#include <fmt/core.h>

#include <iostream>

#include "replay/audit/text.h"
#include "replay/log/point.h"
#include "tools/cli/command.h"

namespace rota {
namespace {

std::string outcome_of(const RepairReport& report) {
  if (report.fault.empty()) return "The log is sound, and nothing was changed.\n";
  std::string text = fmt::format("Found: {}\n", audit::printable(report.fault));
  if (!report.kept) return text + "The snapshots and the index were rebuilt. No event was lost.\n";
  text += fmt::format("The damaged files are kept in {}\n", report.kept->string());
  if (!report.gap_seq) return text + fmt::format("The log is whole up to sequence number {}.\n", report.last_good_seq);
  return text + fmt::format("The log carries on from sequence number {}, with a Gap event at {}.\n",
                            report.last_good_seq, *report.gap_seq);
}

int run(const Arguments& arguments) {
  std::cout << outcome_of(repair_log(arguments.text("data"), wall_clock()));
  return 0;
}

Command describe() {
  return {.name = "repair",
          .summary = "Carry on from the last good frame of a damaged log",
          .usage = "--data DIR",
          .details =
              "Stop the daemon first. Bad snapshots are rebuilt, which loses nothing. A damaged log is moved to\n"
              "DIR/damaged-N, and replaced by its frames up to the last good one and a Gap event; the daemon then\n"
              "catches up from the cluster. This needs free space of twice the log's size. A backup may reach\n"
              "further than the last good frame, so compare the two with 'rota verify' first.",
          .flags = {{"data", "DIR", "The data directory"}},
          .run = run};
}

const CommandRegistration kRegistration(describe);

}  // namespace
}  // namespace rota
