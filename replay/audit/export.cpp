#include "replay/audit/export.h"

#include <fmt/core.h>

#include <functional>

#include "replay/audit/coverage.h"
#include "replay/audit/exporter.h"
#include "replay/audit/resumable_export.h"
#include "replay/report_io/errors.h"
#include "storage/bucket.h"
#include "storage/frame_cursor.h"

namespace rota::audit {
namespace {

constexpr Duration kBucketPause = std::chrono::milliseconds(500);

// Each of these would show other teams' names, or let a guess at them be checked.
void require_filterable(const ExportOptions& options) {
  const auto refuse = [](std::string_view flag) {
    throw Forbidden(fmt::format("{} cannot be kept to a member's scope, and needs the right to read everything", flag));
  };
  if (options.what == ExportSubject::Events) refuse("--what events");
  if (options.what == ExportSubject::Config) refuse("--what config");
  if (options.hashes) refuse("--hashes");
}

// A reader that takes the log piece by piece counts in sequence numbers, and most of its pieces are empty.
bool is_a_piece(const ExportOptions& options) {
  const auto is_number = [](const std::optional<Point>& edge) { return edge && std::holds_alternative<Seq>(*edge); };
  return is_number(options.from) || is_number(options.to);
}

void export_to_head(Fold& fold, Exporter& exporter, Output& output) {
  try {
    while (!exporter.is_done(fold.state()) && fold.step(exporter)) {
    }
  } catch (const StorageError&) {
    exporter.rows().flush();
    throw;
  } catch (const BucketError&) {
    exporter.rows().flush();
    throw;
  }
  exporter.rows().flush();
  if (exporter.is_resumable(fold.state())) output.reached(fold.state().seq);
}

// Each look at a bucket is a request, which costs money.
bool await_next_look(const LogReader& log, Output& output) {
  const Duration pause = log.view().bucket ? kBucketPause : Duration::zero();
  const auto due = std::chrono::steady_clock::now() + pause;
  do {
    if (!output.await_more()) return false;
  } while (std::chrono::steady_clock::now() < due);
  return true;
}

// A directory can get another log, or have its own set aside, under its reader.
void require_sequel(const LogView& before, const LogView& log) {
  if (log.bucket || before.id.empty()) return;
  if (log.directory.read_identity().id != before.id) fail_another_log(log.name(), {before.id, before.head.seq});
  if (before.head.seq >= log.base.seq && !passes_through(log, before.head)) {
    throw InputError(fmt::format("{} no longer holds the history up to sequence number {} that has been exported",
                                 log.name(), before.head.seq));
  }
}

// Says once that the bucket has gone away, and once that it is back.
void look_patiently(const LogReader& log, bool& is_away, Output& output, const std::function<void()>& look) {
  try {
    look();
    if (std::exchange(is_away, false)) output.remark(log.view().name() + " answers again");
  } catch (const BucketError& error) {
    if (!std::exchange(is_away, true)) output.remark(fmt::format("{}; trying again until it answers", error.what()));
  }
}

void follow(LogReader log, const std::optional<Point>& to, Fold& fold, Exporter& exporter, Output& output) {
  bool is_last_look = false;
  bool is_away = false;
  while ((is_away || !is_last_look) && !exporter.is_done(fold.state())) {
    // An idle log has no frame to show that the window has closed.
    is_last_look = to && !is_before(0, wall_clock(), *to);
    if (!await_next_look(log, output)) return;
    look_patiently(log, is_away, output, [&] {
      const LogReader before = log;
      log.refresh();
      require_sequel(before.view(), log.view());
      if (log.info().last_seq != fold.state().seq) {
        fold.continue_in(log);
        export_to_head(fold, exporter, output);
      }
      if (log.view().bucket) log.view().require_known_head();
    });
  }
}

}  // namespace

bool has_begun(const Point& from, const std::optional<Time>& head_time) {
  const Time* const start = std::get_if<Time>(&from);
  return start == nullptr || head_time >= *start || wall_clock() >= *start;
}

bool await_seq(LogReader& log, Seq seq, Output& output) {
  for (bool is_away = false; log.info().last_seq < seq;) {
    if (!await_next_look(log, output)) return false;
    look_patiently(log, is_away, output, [&] { log.refresh(); });
  }
  return true;
}

void write_export(const LogReader& log, const ExportOptions& options, Output& output) {
  if (!output.scope().is_everything()) require_filterable(options);
  Fold fold(log, first_seq_from(log, options.from), log.info().last_seq, output);
  warn_if_before_log(log.info(), options.from, output);
  Exporter exporter(options, log.info().id, fold, output);
  export_to_head(fold, exporter, output);
  if (options.follow) {
    follow(log, options.to, fold, exporter, output);
  } else if (exporter.has_filter() && exporter.rows().rows() == 0 && !is_a_piece(options)) {
    output.remark("no row matches the filters");
  }
}

}  // namespace rota::audit
