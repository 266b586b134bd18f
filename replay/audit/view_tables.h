#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "replay/audit/document.h"
#include "replay/audit/output.h"
#include "replay/log/log_reader.h"

namespace rota::audit {

// The first is the default.
std::vector<std::string> view_names();

struct ViewOptions {
  std::size_t view = 0;  // Its place in view_names().
  Rendering rendering = Rendering::Table;
  bool from_start = false;
  Time now;
};

// The view as it stood at the point, or at the head without one. The head of a daemon's log lasts until now.
void write_view(const LogReader& log, const std::optional<Point>& at, const ViewOptions& options, Output& output);

}  // namespace rota::audit
