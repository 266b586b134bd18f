#include "engine/model/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/model/resources.h"

namespace rota {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view kDigits = "0123456789";
constexpr Amount kMillisecond = 1'000'000;
// Go's own limit, about 292 years. It also keeps a time plus a duration from overflowing.
constexpr Amount kMostNanoseconds = INT64_MAX;

std::string_view take_while(std::string_view& text, std::size_t length) {
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view take_digits(std::string_view& text) { return take_while(text, text.find_first_not_of(kDigits)); }

bool take(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Amount> nanoseconds_in(std::string_view unit) {
  constexpr Amount kSecond = 1000 * kMillisecond;
  constexpr std::array<std::pair<std::string_view, Amount>, 9> kUnits{{{"ns", 1},
                                                                       {"us", 1000},
                                                                       {"µs", 1000},
                                                                       {"μs", 1000},
                                                                       {"ms", kMillisecond},
                                                                       {"s", kSecond},
                                                                       {"m", 60 * kSecond},
                                                                       {"h", 3600 * kSecond},
                                                                       {"d", 86400 * kSecond}}};
  for (const auto& [name, size] : kUnits) {
    if (name == unit) return size;
  }
  return std::nullopt;
}

// One number with its unit, in nanoseconds.
std::optional<Amount> take_component(std::string_view& text) {
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, ".") ? take_digits(text) : "";
  const std::optional<Amount> unit = nanoseconds_in(take_while(text, text.find_first_of(".0123456789")));
  if (!unit || (whole.empty() && fraction.empty())) return std::nullopt;
  Amount total = 0;
  for (const char digit : whole) {
    total = total * 10 + (digit - '0') * *unit;
    if (total > kMostNanoseconds) return std::nullopt;
  }
  Amount numerator = 0;
  Amount denominator = 1;
  for (const char digit : fraction.substr(0, 18)) {
    numerator = numerator * 10 + (digit - '0');
    denominator *= 10;
  }
  return total + numerator * *unit / denominator;
}

// Exactly `width` digits, then one of `separators` if any are given.
bool take_field(std::string_view& text, std::size_t width, std::string_view separators, int& value) {
  const std::string_view digits = take_digits(text);
  std::from_chars(digits.begin(), digits.end(), value);
  return digits.size() == width && (separators.empty() || take(text, separators));
}

std::optional<chrono::minutes> parse_offset(std::string_view text) {
  if (text == "Z" || text == "z") return chrono::minutes(0);
  const int sign = text.starts_with('-') ? -1 : 1;
  int hours = 0;
  int minutes = 0;
  const bool whole = take(text, "+-") && take_field(text, 2, ":", hours) && take_field(text, 2, "", minutes);
  if (!whole || !text.empty() || hours > 23 || minutes > 59) return std::nullopt;
  return chrono::minutes(sign * (hours * 60 + minutes));
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  take(text, "+-");
  if (text == "0") return Duration::zero();
  if (text.empty()) return std::nullopt;
  Amount total = 0;
  while (!text.empty()) {
    const std::optional<Amount> component = take_component(text);
    if (!component || total + *component > kMostNanoseconds) return std::nullopt;
    total += *component;
  }
  // Rounding must not pass the limit, or what is printed could not be read again.
  total = std::min(total + kMillisecond - 1, kMostNanoseconds);
  return Duration(sign * static_cast<std::int64_t>(total / kMillisecond));
}

std::string format_duration(Duration duration) {
  if (duration < Duration::zero()) return "-" + format_duration(-duration);
  const std::int64_t total = duration.count();
  if (total > 0 && total < 1000) return fmt::format("{}ms", total);
  std::string text;
  if (total >= 3'600'000) text += fmt::format("{}h", total / 3'600'000);
  if (total >= 60'000) text += fmt::format("{}m", total / 60'000 % 60);
  return text + fmt::format("{}s", static_cast<double>(total % 60'000) / 1000);
}

std::optional<Time> parse_time(std::string_view text) {
  int year = 0;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!take_field(text, 4, "-", year) || !take_field(text, 2, "-", month) || !take_field(text, 2, "Tt ", day) ||
      !take_field(text, 2, ":", hour) || !take_field(text, 2, ":", minute) || !take_field(text, 2, "", second)) {
    return std::nullopt;
  }
  int millisecond = 0;
  if (take(text, ".")) {
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return std::nullopt;
    for (std::size_t place = 0; place < 3; ++place) {
      millisecond = millisecond * 10 + (place < digits.size() ? digits[place] - '0' : 0);
    }
  }
  const std::optional<chrono::minutes> offset = parse_offset(text);
  const chrono::year_month_day date = chrono::year(year) / month / day;
  if (!offset || !date.ok() || hour > 23 || minute > 59 || second > 60) return std::nullopt;
  return chrono::sys_days(date) + chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second) +
         Duration(millisecond) - *offset;
}

std::string format_time(Time time) {
  const chrono::sys_days midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

}  // namespace rota
