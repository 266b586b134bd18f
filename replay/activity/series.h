#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "replay/activity/window.h"
#include "replay/chronicle/outages.h"
#include "replay/chronicle/track.h"

namespace rota::audit {

inline constexpr std::array kResourceMeasures{chronicle::Measure::Allocated, chronicle::Measure::Pending,
                                              chronicle::Measure::Guaranteed, chronicle::Measure::Max};

// A queue's levels, with one value for each step. That of a guarantee or a maximum is the step's last, and is unset if
// there was none. Any other is the step's highest. All are unset for a step of which the log saw nothing.
struct Series {
  using Values = std::vector<std::optional<Amount>>;

  // Each resource that has one column has all four.
  std::map<chronicle::Column, Values> columns;
  std::vector<chronicle::BlindSpan> outages;  // In order, and cut to the window.
};

// Throws NotInLog if there has never been such a queue, or if it is outside the output's scope.
Series series_of(const LogReader& log, std::string_view queue, const Window& window, const Steps& steps,
                 Output& output);

}  // namespace rota::audit
