#pragma once

#include <optional>

#include "replay/log/log_reader.h"
#include "replay/report_io/document.h"
#include "replay/report_io/output.h"

namespace rota::audit {

// How the state at `to`, or at the head without one, differs from that at `from`. Applications, pods and nodes that
// came and went in between are listed too, and so are commands. Each table has at most `limit` rows.
Document compare_points(const LogReader& log, const Point& from, const std::optional<Point>& to, std::size_t limit,
                        Output& output);

}  // namespace rota::audit
