#include "engine/config/share_properties.h"

#include <algorithm>

#include "engine/model/devices.h"
#include "engine/model/hours.h"
#include "engine/objects/quantity.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

// A plain decimal number times `unit`, rounded up. A suffix is refused, since "100Gi" of GiB-hours is a mistake.
std::optional<Amount> parse_multiple_of(std::string_view text, Amount unit) {
  constexpr std::size_t kMostDigits = 18;
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  const std::string digits = std::string(text.substr(0, point)).append(decimals);
  if (digits.empty() || digits.size() > kMostDigits || !std::ranges::all_of(digits, is_digit)) return std::nullopt;
  Amount divisor = 1;
  for (std::size_t place = 0; place < decimals.size(); ++place) divisor *= 10;
  return (parse_integer<std::int64_t>(digits).value_or(0) * unit + divisor - 1) / divisor;
}

std::optional<std::string_view> parse_resource_name(std::string_view text) {
  const std::string_view name = trimmed(text);
  const std::string_view resource = without_model(name);
  const std::string_view model = name.substr(std::min(resource.size() + 1, name.size()));
  const bool has_usable_model =
      !is_model_name(name) || (!model.empty() && model.find_first_of(" \t\r\n=") == std::string_view::npos);
  if (resource.empty() || !is_made_of(resource, "./_-") || !has_usable_model) return std::nullopt;
  return resource_name(name);
}

}  // namespace

std::optional<Resources> parse_budget(std::string_view text) {
  Resources limits;
  for (const std::string_view entry : split(text, ',')) {
    const std::vector<std::string_view> sides = split(entry, '=');
    const std::optional<std::string_view> name = sides.size() == 2 ? parse_resource_name(sides.front()) : std::nullopt;
    if (!name || limits.find(*name)) return std::nullopt;
    const std::optional<Amount> limit = parse_multiple_of(trimmed(sides.back()), one_hour_of(*name));
    if (!limit) return std::nullopt;
    limits.set(*name, *limit);
  }
  return limits;
}

std::optional<std::vector<std::string>> parse_resource_names(std::string_view text) {
  std::vector<std::string> resources;
  for (const std::string_view entry : split(text, ',')) {
    const std::optional<std::string_view> name = parse_resource_name(entry);
    if (!name) return std::nullopt;
    resources.emplace_back(*name);
  }
  return resources;
}

std::optional<std::string_view> find_unreal_resource(std::string_view text) {
  for (const std::string_view entry : split(text, ',')) {
    const std::string_view name = resource_name(without_model(trimmed(split(entry, '=').front())));
    // Without a domain there are only Kubernetes' own.
    const bool can_exist = name.find('/') != std::string_view::npos || name.starts_with("hugepages-") ||
                           is_one_of(name, {kVcore, kMemory, kPods, "ephemeral-storage"});
    if (!can_exist) return name;
  }
  return std::nullopt;
}

std::optional<std::int32_t> parse_percent(std::string_view text) {
  constexpr Amount kHundredths = 100;
  if (text.ends_with('%')) text.remove_suffix(1);
  const std::optional<Amount> level = parse_multiple_of(trimmed(text), kHundredths);
  if (!level || *level > 100 * kHundredths) return std::nullopt;
  return static_cast<std::int32_t>(*level);
}

}  // namespace rota
