#include "tools/cli/resumed_export.h"

#include "replay/audit/export.h"
#include "tools/cli/cursor_file.h"
#include "tools/cli/cut_row.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/log_place.h"
#include "tools/cli/terminal_output.h"
#include "tools/remote/remote_follow.h"

namespace rota {
namespace {

void resume_export(const Arguments& arguments, ResumableExport& rows) {
  if (!arguments.has("data")) {
    return arguments.has("follow") ? follow_export(daemon_of(arguments), rows)
                                   : catch_up_export(daemon_of(arguments), rows);
  }
  LogReader log = reader_in(arguments, "data");
  const std::string data = log.view().name();
  if (log.info().id.empty()) throw StorageError(data + " holds no log yet");
  // Rows from the leader may be ahead of its replica, which will reach or pass them.
  if (log.view().bucket && rows.is_ahead_of(log.info().id, log.info().last_seq)) {
    if (!arguments.has("follow") || !audit::await_seq(log, rows.cursor()->seq, rows)) return;
  }
  prepare_report("export", rows.resume(data, log.info().id, log.info().last_seq), wall_clock()).write(log, rows);
}

void end_cut_row(const ReportParameters& parameters, Output& output) {
  const bool is_csv = parameters.contains("format") && parameters.at("format") == "csv";
  const std::string end = end_of_cut_row("/dev/stdout", is_csv);
  if (end.empty()) return;
  output.remark("the output's last line was cut short; its row is written again on a new line");
  output.write(end);
}

}  // namespace

void print_resumable_export(const ReportParameters& parameters, const Arguments& arguments, Output& output) {
  if (parameters.contains("to")) {
    throw UsageError(arguments.has("cursor") ? "--to cannot go with --cursor"
                                             : "--to cannot go with both --follow and --server");
  }
  std::optional<ExportCursor> cursor;
  ResumableExport::Keeper keeper;
  if (arguments.has("cursor")) {
    const CursorFile file(arguments.text("cursor"));
    cursor = file.read();
    end_cut_row(parameters, output);
    keeper = [file](const ExportCursor& reached) {
      TerminalOutput::sync();
      file.write(reached);
    };
  }
  ResumableExport rows(parameters, output, std::move(cursor), std::move(keeper));
  try {
    resume_export(arguments, rows);
  } catch (const std::exception&) {
    rows.keep_cursor();
    if (arguments.has("follow") || !TerminalOutput::was_signalled()) throw;
    throw InputError("a signal has stopped the export before its end; the same command carries on from the cursor");
  }
}

}  // namespace rota
