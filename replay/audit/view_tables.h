#pragma once

#include <cstdint>
#include <optional>

#include "replay/audit/document.h"
#include "replay/audit/output.h"
#include "replay/log/log_reader.h"

namespace rota::audit {

enum class View : std::uint8_t { Counts, Queues, Apps, Pods, Nodes, History };

struct ViewOptions {
  View view = View::Counts;
  Rendering rendering = Rendering::Table;
  bool from_start = false;
};

// The view as it stood at the point, or at the head without one.
void write_view(const LogReader& log, const std::optional<Point>& at, const ViewOptions& options, Output& output);

}  // namespace rota::audit
