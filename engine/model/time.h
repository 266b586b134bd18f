#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace rota {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// Go's syntax ("500ms", "1h30m", "1.5h", "-2s", "0") plus "d" for days. Rounds away from zero to a millisecond.
std::optional<Duration> parse_duration(std::string_view text);

// As Go prints it: "30s", "1m0s", "250ms".
std::string format_duration(Duration duration);

// RFC 3339 with any offset. Digits past the millisecond are dropped.
std::optional<Time> parse_time(std::string_view text);

// "2026-01-05T10:00:03.120Z".
std::string format_time(Time time);

// The earlier of two deadlines, either of which may be unset.
constexpr std::optional<Time> earliest(std::optional<Time> first, std::optional<Time> second) {
  return !first || (second && *second < *first) ? second : first;
}

}  // namespace rota
