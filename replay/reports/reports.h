#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/log/log_reader.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/output.h"
#include "replay/report_io/parameters.h"

namespace rota {

enum class ReportKind : std::uint8_t {
  Answer,  // It fits in memory.
  Rows,    // It has no bound, and so is written no faster than it is read.
  Check,   // It reads the whole log, and its verdict counts even if nobody reads its output.
};

struct Report {
  std::string content_type;
  // Throws NotInLog or PointOutsideLog before it writes anything, DamagedLog after it has written what is intact, and
  // FaultsFound after it has written all.
  std::function<void(const LogReader&, Output&)> write;
};

// Each is the command `rota NAME`, with or without --server, and a route.
struct ReportType {
  std::string name;
  std::string route = name;  // Under /rota/v1.
  ReportKind kind = ReportKind::Answer;
  // It obeys Output::scope(). Any other is refused to a member.
  bool is_open_to_members = false;
  // While the replica cannot be read, it may answer from the directory alone. A bill would be short without a word.
  bool may_lack_history = false;
  std::string summary;  // These three are for --help.
  std::string usage;
  std::string details;
  std::vector<ReportParameter> parameters;
  // If there are any, it is about one thing: "SUBJECT NAME" on a command line, and the parameter SUBJECT=NAME
  // otherwise.
  std::vector<std::string> subjects;
  std::string subject_wanted;  // The message if none is named.
  Report (*prepare)(audit::Parameters&) = nullptr;
};

const std::vector<ReportType>& report_types();

// Throws BadParameter for an unknown report, and for a parameter that is unknown, missing or malformed. A duration
// ago counts from `now`. Without `files`, a parameter that names a file is refused.
Report prepare_report(std::string_view name, const ReportParameters& parameters, Time now, FileReader files = nullptr);

}  // namespace rota
