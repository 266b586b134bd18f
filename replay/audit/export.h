#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "replay/log/log_reader.h"
#include "replay/report_io/row_writer.h"

namespace rota::audit {

enum class ExportSubject : std::uint8_t { Transitions, Events, Summaries, Config, Holders, Commands, Budgets };

struct ExportOptions {
  ExportSubject what = ExportSubject::Transitions;
  RowFormat format = RowFormat::JsonLines;
  std::optional<Point> from;  // Inclusive.
  std::optional<Point> to;    // Exclusive.
  // With any of these, only rows about a matching application, or a matching command, are written.
  std::optional<std::string> app;
  std::optional<std::string> queue;  // A whole path, with all below it.
  std::optional<std::string> user;
  bool follow = false;
  bool hashes = false;  // Each row ends with the head of its frame.
};

// Whether all that is logged after a head of that time lies in a window that starts at `from`.
bool has_begun(const Point& from, const std::optional<Time>& head_time);

// Refreshes `log` at the pace of an export that follows it, until it holds `seq`. Returns false if the output ends
// first.
bool await_seq(LogReader& log, Seq seq, Output& output);

// Writes rows in log order, at most one for each event, so a reader resumes from its last sequence number plus 1.
// It holds nothing but the state and one frame. docs/audit.md lists the fields. Throws Forbidden if a member asks for
// what cannot be kept to their scope.
void write_export(const LogReader& log, const ExportOptions& options, Output& output);

}  // namespace rota::audit
