#include "replay/log/point.h"

#include <fmt/core.h>

#include <charconv>

namespace rota {

Point parse_point(std::string_view text, Time now) {
  Seq seq = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), seq);
  if (error == std::errc() && stop == text.end()) return seq;
  if (const std::optional<Time> time = parse_time(text)) return *time;
  if (const std::optional<Duration> ago = parse_duration(text)) return now - std::chrono::abs(*ago);
  throw InputError(fmt::format(
      "'{}' is not a sequence number, a time such as 2026-01-05T10:00:00Z, or a duration ago such as 10m", text));
}

Point parse_point(std::string_view text) { return parse_point(text, wall_clock()); }

std::string format_point(const Point& point) {
  if (const Time* time = std::get_if<Time>(&point)) return format_time(*time);
  return fmt::format("sequence number {}", std::get<Seq>(point));
}

Time wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

}  // namespace rota
