#include "engine/devices/capacity.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "engine/objects/quantity.h"

namespace rota {

Amount thousandths_of(std::string_view quantity) {
  const std::int64_t fine = parse_amount("cpu", quantity).value_or(0);
  return fine < std::numeric_limits<std::int64_t>::max() ? fine : Amount{*parse_quantity(quantity)} * 1000;
}

std::string format_thousandths(Amount thousandths) {
  return thousandths % 1000 == 0 ? format_amount(kMemory, thousandths / 1000) : fmt::format("{}m", thousandths);
}

std::string with_domain(std::string_view name, std::string_view driver) {
  return name.find('/') == std::string_view::npos ? fmt::format("{}/{}", driver, name) : std::string(name);
}

bool is_same_name(std::string_view left, std::string_view right, std::string_view driver) {
  const auto shortest = [driver](std::string_view name) {
    const bool is_drivers = name.size() > driver.size() && name[driver.size()] == '/' && name.starts_with(driver);
    return is_drivers ? name.substr(driver.size() + 1) : name;
  };
  return shortest(left) == shortest(right);
}

CapacityRule::CapacityRule(const DeviceCapacity& listed, std::string_view driver)
    : name(listed.name),
      resource(with_domain(listed.name, driver)),
      value(thousandths_of(listed.value)),
      fallback(listed.fallback.empty() ? value : thousandths_of(listed.fallback)),
      least(thousandths_of(listed.least)),
      most(listed.most.empty() ? value : std::min(value, thousandths_of(listed.most))),
      step(thousandths_of(listed.step)) {
  for (const std::string& valid : listed.valid_values) valid_values.push_back(thousandths_of(valid));
  std::ranges::sort(valid_values);
}

std::optional<Amount> CapacityRule::cost_of(std::optional<Amount> asked) const {
  if (!asked) return fallback <= value ? std::optional(fallback) : std::nullopt;
  Amount cost = std::max(*asked, least);
  if (step > 0) cost = least + (cost - least + step - 1) / step * step;
  if (!valid_values.empty()) {
    const auto valid = std::ranges::lower_bound(valid_values, cost);
    if (valid == valid_values.end()) return std::nullopt;
    cost = *valid;
  }
  return cost <= most ? std::optional(cost) : std::nullopt;
}

}  // namespace rota
