#include "replay/verify/repair.h"

#include <fmt/core.h>

#include <iostream>

#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "replay/log/point.h"
#include "replay/report_io/text.h"
#include "tools/cli/command.h"

namespace rota {
namespace {

Seq used_until(const Arguments& arguments) {
  if (!arguments.has("gap-above")) return 0;
  // Leaves the log room to grow, and keeps its numbers exact in JSON.
  constexpr Seq kHighest = 1'000'000'000'000'000;
  const std::string text = arguments.text("gap-above");
  const std::optional<Seq> seq = parse_integer<Seq>(text);
  if (!seq || *seq > kHighest) {
    throw UsageError(fmt::format("--gap-above takes a sequence number up to {}, not '{}'", kHighest, text));
  }
  return *seq;
}

std::string outcome_of(const RepairReport& report) {
  if (report.fault.empty()) return "The log is sound, and nothing was changed.\n";
  std::string text = fmt::format("Found: {}\n", audit::printable(report.fault));
  if (!report.kept && !report.gap_seq) return text + "The snapshots and the index were rebuilt. No event was lost.\n";
  if (report.kept) text += fmt::format("The damaged files are kept in {}\n", report.kept->string());
  if (!report.gap_seq) return text + fmt::format("The log is whole up to sequence number {}.\n", report.last_good_seq);
  return text + fmt::format("The log carries on from sequence number {}, with a Gap event at {}.\n",
                            report.last_good_seq, *report.gap_seq);
}

std::string outcome_json(const RepairReport& report) {
  return json_object([&](JsonWriter& json) {
           json.field("changed", !report.fault.empty()).field_if_set("fault", report.fault);
           if (report.kept) json.field("keptIn", report.kept->string());
           if (report.kept || report.gap_seq) json.field("lastGoodSeq", report.last_good_seq);
           if (report.gap_seq) json.field("gapSeq", *report.gap_seq);
         }) +
         '\n';
}

int run_repair(const Arguments& arguments) {
  const auto render = wants_json(arguments) ? outcome_json : outcome_of;
  std::cout << render(repair_log(arguments.text("data"), wall_clock(), used_until(arguments)));
  return 0;
}

Command repair_command() {
  return {.name = "repair",
          .summary = "Carry on from the last good frame of a damaged log",
          .usage = "--data DIR [--gap-above SEQ]",
          .details =
              "Stop the daemon first. Bad snapshots are rebuilt, which loses nothing. A damaged log is moved to\n"
              "DIR/damaged-N, and replaced by its frames up to the last good one and a Gap event; the daemon then\n"
              "catches up from the cluster. This needs free space of twice the log's size. A backup may reach\n"
              "further than the last good frame, so compare the two with 'rota verify' first.\n"
              "A log that a newer release wrote is refused. Repairing an older release's log raises its format.",
          .flags = {{"data", "DIR", "The data directory"},
                    {"gap-above", "SEQ",
                     "For a restored backup: how far the lost log had got, so that no number is used twice"},
                    output_flag()},
          .run = run_repair};
}

const CommandRegistration kRepairRegistration(repair_command);

}  // namespace
}  // namespace rota
