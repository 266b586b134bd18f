#include "replay/audit/export.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"

namespace rota::audit {
namespace {

Report prepare_export(Parameters& given) {
  const ExportOptions options{.what = static_cast<ExportSubject>(given.choice("what")),
                              .format = static_cast<RowFormat>(given.choice("format")),
                              .from = given.point("from"),
                              .to = given.point("to"),
                              .app = given.text("app"),
                              .queue = queue_in(given),
                              .user = given.text("user"),
                              .follow = given.is_on("follow"),
                              .hashes = given.is_on("hashes")};
  check_order(options.from, options.to);
  if (options.what == ExportSubject::Config && (options.app || options.user)) {
    throw BadParameter("--app and --user do not apply to --what config");
  }
  if (options.what == ExportSubject::Budgets && options.app)
    throw BadParameter("--app does not apply to --what budgets");
  return {std::string(options.format == RowFormat::Csv ? kCsv : kJsonLines),
          [options](const LogReader& log, Output& output) { write_export(log, options, output); }};
}

}  // namespace

ReportType export_report() {
  return {
      .name = "export",
      .kind = ReportKind::Rows,
      .is_open_to_members = true,
      .summary = "Write the audit trail as JSON Lines or CSV",
      .usage = "[--what ROWS] [--format jsonl|csv] [FILTERS]",
      .details =
          "Rows are in log order, and no two have one seq. To resume with no gap or repeat, use --cursor,\n"
          "or give --from the last seq that you have, plus 1. --follow waits for a daemon that is away.\n\n"
          "  rota export --data DIR --app spark-1\n"
          "  rota export --data DIR --what summaries --format csv --queue root.etl --from 30d\n"
          "  rota export --data DIR --what commands --from 7d\n"
          "  rota export --server URL --follow --cursor trail.cursor >> trail.jsonl",
      .parameters = {choice_parameter(
                         "what", "ROWS",
                         {"transitions", "events", "summaries", "config", "holders", "commands", "budgets"}),
                     choice_parameter("format", "FORM", {"jsonl", "csv"}),
                     {"from", "POINT", "Inclusive: a sequence number, an RFC 3339 time, or a duration ago"},
                     {"to", "POINT", "Exclusive"},
                     {"app", "ID", "Only this application and its pods"},
                     {"queue", "PATH", "Only this queue and those below it"},
                     {"user", "NAME", "Only this user's applications, and the commands that they gave"},
                     {"hashes", "", "End each row with a head that 'rota verify --head' accepts, and that covers it"},
                     {"follow", "", "Keep writing rows as the daemon logs them"}},
      .prepare = prepare_export};
}

}  // namespace rota::audit
