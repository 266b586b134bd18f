#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "replay/audit/errors.h"
#include "replay/audit/output.h"
#include "replay/log/log_reader.h"

// The reports of `rota replay`, `explain`, `diff`, `usage` and `export`, which /rota/v1 serves under the same names.

namespace rota {

// A command's flags without their dashes, which are also its route's query parameters. The subject of `explain` is
// one of "count", "app" and "pod". A switch is on if its value is empty or "true".
using ReportParameters = std::map<std::string, std::string, std::less<>>;

// How many rows a table of `explain` or `diff` keeps, unless "limit" says otherwise.
inline constexpr std::string_view kDefaultRowLimit = "1000";

struct Report {
  std::string content_type;
  // Throws NotInLog or PointOutsideLog before it writes anything, and DamagedLog after it has written what is intact.
  std::function<void(const LogReader&, Output&)> write;
};

// Throws BadParameter for an unknown report, and for a parameter that is unknown, missing or malformed. A duration
// ago counts from `now`.
Report prepare_report(std::string_view name, const ReportParameters& parameters, Time now);

}  // namespace rota
