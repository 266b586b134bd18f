#include "tools/cli/local_time.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <set>

#include "engine/objects/text.h"
#include "replay/log/point.h"

namespace rota {
namespace {

using std::chrono::days;
using std::chrono::sys_seconds;

constexpr std::size_t kDateLength = std::string_view("2026-01-05").size();

Zone::Offset offset_at(Time time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm fields{};
  localtime_r(&seconds, &fields);
  return std::chrono::duration_cast<Zone::Offset>(std::chrono::seconds(fields.tm_gmtoff));
}

// The first second after `from` with another offset. There must be one by `to`.
sys_seconds change_between(sys_seconds from, sys_seconds to) {
  const Zone::Offset before = offset_at(from);
  while (to - from > std::chrono::seconds(1)) {
    const sys_seconds middle = from + (to - from) / 2;
    (offset_at(middle) == before ? from : to) = middle;
  }
  return to;
}

// The C library tells only the offset at a moment. Outside the years that are probed, a time is still shown truly,
// though perhaps with another season's offset.
Zone probe_zone() {
  constexpr sys_seconds kFirst = std::chrono::sys_days(std::chrono::year(2020) / 1 / 1);
  constexpr days kStep(7);
  const Time last = wall_clock() + days(5 * 365);
  Zone zone;
  for (sys_seconds week = kFirst; week < last; week += kStep) {
    const Zone::Offset next = offset_at(week + kStep);
    if (next == offset_at(week)) continue;
    zone.set(kFirst, offset_at(kFirst));
    zone.set(change_between(week, week + kStep), next);
  }
  if (offset_at(kFirst) != Zone::Offset::zero()) zone.set(kFirst, offset_at(kFirst));
  return zone;
}

bool is_zone_file(std::string_view name) {
  const char* const folder = std::getenv("TZDIR");
  std::ifstream file(std::filesystem::path(folder != nullptr && *folder != '\0' ? folder : "/usr/share/zoneinfo") /
                     name);
  std::string mark(4, ' ');
  file.read(mark.data(), std::ssize(mark));
  return mark == "TZif";
}

// The moments at which the local clock shows what a clock in UTC shows at `face`, in order.
std::set<Time> moments_showing(Time face) {
  std::set<Time> moments;
  for (const Time near : {face - days(1), face + days(1)}) {
    const Zone::Offset offset = offset_at(near);
    if (offset_at(face - offset) == offset) moments.insert(face - offset);
  }
  return moments;
}

std::string date_named(const std::string& day, Time now) {
  if (is_digit(day.front())) return day;
  const days ahead(day == "tomorrow" ? 1 : day == "yesterday" ? -1 : 0);
  return format_time(now + offset_at(now) + ahead).substr(0, kDateLength);
}

}  // namespace

const Zone& local_zone() {
  static const Zone kZone = zone_fault() ? Zone() : probe_zone();
  return kZone;
}

std::optional<std::string> zone_fault() {
  const char* const variable = std::getenv("TZ");
  std::string name = variable != nullptr ? variable : "";
  if (name.starts_with(':')) name.erase(0, 1);
  // POSIX's own form, such as JST-9 or <+03>-3, needs no file.
  static const RE2 kRule(R"((?:[A-Za-z]{3,}|<[-+0-9A-Za-z]{3,}>)[-+]?\d.*)");
  if (is_one_of(name, {"", "UTC", "Etc/UTC", "GMT"}) || RE2::FullMatch(name, kRule) || is_zone_file(name)) return {};
  return fmt::format("$TZ is {}, which is no time zone known here, such as Europe/Berlin", in_quotes(name));
}

std::optional<TypedTime> parse_typed_time(std::string_view text, Time now) {
  static const RE2 kForm(R"((\d{4}-\d\d-\d\d|today|yesterday|tomorrow))"
                         R"((?:(?:t| +)(\d\d?:\d\d)(:\d\d(?:\.\d+)?)? *(?:(z|utc)|([-+]\d\d):?(\d\d)?)?)?)");
  const std::string lowered = lower_case(trimmed(text));
  if (lowered == "now") return TypedTime{now};
  std::string day, clock, seconds, utc, zone_hours, zone_minutes;
  if (!RE2::FullMatch(lowered, kForm, &day, &clock, &seconds, &utc, &zone_hours, &zone_minutes)) return std::nullopt;

  const bool has_zone = !utc.empty() || !zone_hours.empty();
  if (const auto fault = zone_fault(); fault && !(has_zone && is_digit(day.front()))) throw InputError(*fault);
  const std::optional<Time> face = parse_time(fmt::format(
      "{}T{:0>5}{}{}", date_named(day, now), clock.empty() ? "00:00" : clock, seconds.empty() ? ":00" : seconds,
      zone_hours.empty() ? "Z" : fmt::format("{}:{:0>2}", zone_hours, zone_minutes)));
  if (!face) throw InputError(fmt::format("there is no such date or time as {}", in_quotes(text)));
  if (has_zone) return TypedTime{*face};

  const std::set<Time> moments = moments_showing(*face);
  if (moments.size() > 1 && !clock.empty()) return TypedTime{*moments.begin(), *moments.rbegin()};
  if (!moments.empty()) return TypedTime{*moments.begin()};
  // Where clocks skip midnight, the day begins as they do.
  if (clock.empty()) return TypedTime{*face - offset_at(*face - days(1))};
  throw InputError(fmt::format("there is no {} in this time zone, whose clocks go forward then", in_quotes(text)));
}

}  // namespace rota
