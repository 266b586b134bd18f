#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/view_tables.h"

namespace rota::audit {
namespace {

Report prepare_replay(Parameters& given) {
  const ViewOptions options{given.choice("view"), static_cast<ViewForm>(given.choice("output")),
                            given.is_on("from-start"), given.now()};
  return report_at(content_type_of(options.form), given.point("at"),
                   [options](const LogReader& log, const std::optional<Point>& at, Output& output) {
                     write_view(log, at, options, output);
                   });
}

}  // namespace

ReportType replay_report() {
  return {.name = "replay",
          .is_open_to_members = true,
          .summary = "Show a view as it stood at any point of the log",
          .usage = "[--at POINT] [--view VIEW] [--output table|wide|json|csv]",
          .details =
              "A point stands for the end of the frame that holds it, so no view shows half a decision.\n\n"
              "  rota replay --data DIR --view queues --at 2026-01-05T03:00:00Z\n"
              "  rota replay --data DIR --view apps --at 90m --output json",
          .parameters = {at_parameter(),
                         choice_parameter("view", "VIEW", view_names()),
                         view_form_parameter(),
                         {"from-start", "", "Ignore snapshots, and fold every event"}},
          .prepare = prepare_replay};
}

}  // namespace rota::audit
