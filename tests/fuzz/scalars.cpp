#include <fmt/core.h>

#include <limits>

#include "engine/model/time.h"
#include "engine/objects/quantity.h"
#include "tests/fuzz/targets.h"

namespace rota::fuzz {
namespace {

bool check_quantity(std::string_view text) {
  const std::optional<std::int64_t> whole = parse_quantity(text);
  const std::optional<std::int64_t> thousandths = parse_amount("cpu", text);
  require(whole.has_value() == thousandths.has_value(), "the syntax is the same for every resource");
  if (!whole) return false;
  if (std::abs(*thousandths) < std::numeric_limits<std::int64_t>::max()) {
    require(std::abs(*whole) == (Amount{std::abs(*thousandths)} + 999) / 1000, "both units round away from zero");
  }
  require(parse_quantity(format_amount(kMemory, *whole)) == whole, "bytes read back as they are printed");
  require(parse_amount("cpu", format_amount(kVcore, *thousandths)) == thousandths, "cores read back as printed");
  if (!text.starts_with('-') && !text.starts_with('+')) {
    require(parse_quantity(fmt::format("-0{}", text)) == -*whole, "a sign and a leading zero keep the size");
  }
  return true;
}

bool check_duration(std::string_view text) {
  const std::optional<Duration> duration = parse_duration(text);
  if (!duration) return false;
  require(parse_duration(format_duration(*duration)) == duration, "a duration reads back as it is printed");
  if (!text.starts_with('-') && !text.starts_with('+')) {
    require(parse_duration(fmt::format("-{}", text)) == -*duration, "a sign keeps the size");
  }
  return true;
}

bool check_time(std::string_view text) {
  const std::optional<Time> time = parse_time(text);
  if (!time) return false;
  const std::string printed = format_time(*time);
  // An offset or a leap second can lead out of the years that RFC 3339 has.
  if (printed.starts_with("-001-12-31") || printed.starts_with("10000-01-01")) return true;
  require(parse_time(printed) == time, "a time reads back as it is printed");
  return true;
}

Seeds quantity_seeds() { return {"0", "500m", "1.5Gi", "-12e-3", "+.5k", "7Ei", "9223372036854775807"}; }

Seeds duration_seeds() { return {"0", "250ms", "1h30m", "-1.5s", "90d", "3µs7ns", "2562047h47m16.854s"}; }

Seeds time_seeds() {
  return {"2026-01-05T10:00:03Z", "2024-02-29 23:59:60.123456+05:30", "0000-01-01t00:00:00-00:01",
          "9999-12-31T23:59:59.999z"};
}

}  // namespace

std::vector<Target> scalar_targets() {
  return {{"quantity", check_quantity, quantity_seeds},
          {"duration", check_duration, duration_seeds},
          {"time", check_time, time_seeds}};
}

}  // namespace rota::fuzz
