#pragma once

#include <memory>

#include "replay/estimate/estimator.h"
#include "replay/report_io/output.h"

namespace rota::audit {

// At the point, or at the head without one. It remarks on a forecast that was cut short.
std::shared_ptr<const Estimates> estimates_at(const LogReader& log, const std::optional<Point>& at, Time now,
                                              Output& output);

}  // namespace rota::audit
