#pragma once

#include <bitset>
#include <optional>

#include "replay/activity/activity.h"
#include "replay/report_io/document.h"

namespace rota::audit {

struct ActivityOptions {
  ActivityFilter filter;
  std::bitset<kActivityKinds.size()> kinds;
  std::size_t offset = 0;
  std::size_t limit = 0;
  std::optional<std::size_t> steps;  // To count the entries in.
  std::optional<Point> around;       // To give the entries next to, whatever the window.
  Rendering rendering{};
};

void write_activity(const LogReader& log, const Window& window, const ActivityOptions& options, Output& output);

}  // namespace rota::audit
