#pragma once

#include <span>
#include <string>

#include "replay/report_io/document.h"
#include "tools/simulator/what_if/run_summary.h"

namespace rota::what_if {

// The waits, use and preemptions of the runs, side by side. The first is the recorded one.
std::string render_comparison(const Recording& recording, std::span<const RunSummary> runs, audit::Rendering rendering,
                              const Display& display);

}  // namespace rota::what_if
