#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "replay/report_io/document.h"
#include "replay/reports/reports.h"

// The parameters and habits that reports share. Choices are in the order of the enum that they are read into.

namespace rota::audit {

inline constexpr std::string_view kPlainText = "text/plain; charset=utf-8";
inline constexpr std::string_view kJson = "application/json";
inline constexpr std::string_view kJsonLines = "application/x-ndjson";
inline constexpr std::string_view kCsv = "text/csv; charset=utf-8";

ReportParameter at_parameter();
ReportParameter limit_parameter();
ReportParameter rendering_parameter();

Rendering rendering_in(Parameters& given);
// The leading "root." may be left out.
std::optional<std::string> queue_in(Parameters& given);
// Throws BadParameter.
void check_order(const std::optional<Point>& from, const std::optional<Point>& to);

std::string content_type_of(Rendering rendering);

using WriteAt = std::function<void(const LogReader&, const std::optional<Point>&, Output&)>;

// If damage keeps it from the point, the report is of the last intact one.
Report report_at(std::string content_type, const std::optional<Point>& at, WriteAt write);
inline Report report_at(Rendering rendering, const std::optional<Point>& at, WriteAt write) {
  return report_at(content_type_of(rendering), at, std::move(write));
}

}  // namespace rota::audit
