#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/model/time.h"
#include "replay/report_io/zone.h"

// The time zone of whoever runs the command: $TZ, or else the machine's.

namespace rota {

// It is UTC if $TZ names no zone.
const Zone& local_zone();

// A sentence if $TZ names no zone. The C library would take that for UTC without a word.
std::optional<std::string> zone_fault();

struct TypedTime {
  Time time;
  std::optional<Time> again;  // If clocks go back, and show the same once more.
};

// "now", or a day ("2026-01-05", "today", "yesterday", "tomorrow") with or without a clock time ("03:00", "03:00:10"),
// which may have a zone. A day alone is its first moment. Unset for text of another form, such as a number or a
// duration. Throws InputError for a time that does not exist.
std::optional<TypedTime> parse_typed_time(std::string_view text, Time now);

}  // namespace rota
