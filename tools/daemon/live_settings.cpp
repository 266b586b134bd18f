#include "tools/daemon/live_settings.h"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "engine/objects/text.h"

namespace rota {
namespace {

// For the one of the rate's two keys that is not given.
constexpr double kDefaultRate = 1000;

struct LevelName {
  std::string_view word;
  std::string_view number;
  spdlog::level::level_enum level;
};

constexpr std::array<LevelName, 4> kLevels{{{"debug", "-1", spdlog::level::debug},
                                            {"info", "0", spdlog::level::info},
                                            {"warn", "1", spdlog::level::warn},
                                            {"error", "2", spdlog::level::err}}};

std::optional<spdlog::level::level_enum> level_named(std::string_view text) {
  for (const LevelName& each : kLevels) {
    if (equal_in_any_case(text, each.word) || text == each.number) return each.level;
  }
  return std::nullopt;
}

}  // namespace

LiveSettings read_live_settings(const Labels& keys) {
  LiveSettings settings;
  const auto ignore = [&](std::string_view key, std::string_view expected) {
    settings.warnings.push_back(fmt::format("{} is ignored: '{}' is not {}", key, keys.get(key), expected));
  };
  const auto positive = [&](std::string_view key) -> std::optional<double> {
    if (keys.get(key).empty()) return std::nullopt;
    const int number = parse_integer<int>(trimmed(keys.get(key))).value_or(0);
    if (number > 0) return number;
    ignore(key, "a whole number above 0");
    return std::nullopt;
  };

  const std::string_view level = trimmed(keys.get("log.level"));
  settings.log_level = level_named(level).value_or(settings.log_level);
  if (!level.empty() && !level_named(level)) ignore("log.level", "debug, info, warn, error or -1 to 2");

  const std::optional<double> per_second = positive("kubernetes.qps");
  const std::optional<double> burst = positive("kubernetes.burst");
  if (per_second || burst) settings.rate = {per_second.value_or(kDefaultRate), burst.value_or(kDefaultRate)};
  return settings;
}

}  // namespace rota
