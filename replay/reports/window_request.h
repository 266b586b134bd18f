#pragma once

#include <cstddef>
#include <optional>

#include "replay/activity/window.h"
#include "replay/report_io/parameters.h"

// The parameters that ask for a window and its steps.

namespace rota::audit {

class WindowRequest {
 public:
  // It reads `from` and `to`.
  explicit WindowRequest(Parameters& given);
  static ReportParameter from_parameter();
  static ReportParameter to_parameter();

  // By default the whole log, up to `at` if that is given, or else up to now if a daemon has the log.
  Window in(const LogReader& log, const std::optional<Point>& at) const;

 private:
  std::optional<Time> from_;
  std::optional<Time> to_;
  Time now_;
};

// Throws BadParameter unless it is from `least` to `most`.
std::optional<std::size_t> count_in(Parameters& given, std::string_view name, std::size_t least, std::size_t most);

}  // namespace rota::audit
