#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "engine/model/check.h"
#include "engine/model/ids.h"
#include "engine/model/time.h"

namespace rota {

// A place in the log, by sequence number or by time.
using Point = std::variant<Seq, Time>;

// Takes a sequence number, an RFC 3339 time, or a duration before `now` ("10m" or "-10m"). Throws InputError.
Point parse_point(std::string_view text, Time now);
// The same, from the wall clock.
Point parse_point(std::string_view text);

std::string format_point(const Point& point);

// The point is well formed, but the log does not hold it. The message names the range that exists.
class PointOutsideLog : public InputError {
 public:
  using InputError::InputError;
};

Time wall_clock();

}  // namespace rota
