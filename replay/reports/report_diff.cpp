#include "replay/audit/coverage.h"
#include "replay/audit/diff.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"

namespace rota::audit {
namespace {

Report prepare_diff(Parameters& given) {
  const std::optional<Point> from = given.point("from");
  const std::optional<Point> to = given.point("to");
  if (!from) throw BadParameter("--from is required");
  check_order(from, to);
  const Rendering rendering = rendering_in(given);
  const std::size_t limit = given.row_limit("limit");
  return report_at(
      rendering, to,
      [from = *from, rendering, limit](const LogReader& log, const std::optional<Point>& at, Output& output) {
        output.write(compare_points(log, from, at, limit, output).render(rendering, output.display()));
        warn_if_blind(log, from, output);
      });
}

}  // namespace

ReportType diff_report() {
  return {.name = "diff",
          .is_open_to_members = true,
          .summary = "Show what changed between two points of the log",
          .usage = "--from POINT [--to POINT]",
          .details =
              "It compares the two states that 'rota replay --at' shows, and also lists what came and went between\n"
              "them. Sequence number 0 is the empty state.\n\n"
              "  rota diff --data DIR --from 2026-01-05T02:00:00Z --to 2026-01-05T03:00:00Z\n"
              "  rota diff --data DIR --from 10m",
          .parameters = {{"from", "POINT", "A sequence number, an RFC 3339 time, or a duration ago"},
                         {"to", "POINT", "The later point; by default the head"},
                         rendering_parameter(),
                         limit_parameter()},
          .prepare = prepare_diff};
}

}  // namespace rota::audit
