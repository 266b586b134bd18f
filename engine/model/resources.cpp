#include "engine/model/resources.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/devices.h"

namespace rota {
namespace {

template <typename Entries>
auto position_of(Entries& entries, std::string_view name) {
  return std::partition_point(entries.begin(), entries.end(), [name](const auto& entry) { return entry.first < name; });
}

bool is_counted_in_bytes(std::string_view resource) {
  if (is_model_name(resource)) return false;
  return resource == kMemory || resource.ends_with("/memory") || resource.ends_with("storage") ||
         resource.starts_with("hugepages-");
}

}  // namespace

Resources::Resources(std::initializer_list<std::pair<std::string_view, Amount>> amounts) {
  for (const auto& [name, amount] : amounts) set(name, amount);
}

std::optional<Amount> Resources::find_extended(std::string_view name) const {
  const auto found = position_of(extended_, name);
  return found != extended_.end() && found->first == name ? std::optional(found->second) : std::nullopt;
}

void Resources::set(std::string_view name, Amount amount) {
  for (std::size_t index = 0; index < kCommon.size(); ++index) {
    if (name != kCommon[index]) continue;
    common_[index] = amount;
    listed_ |= 1U << index;
    return;
  }
  const auto found = position_of(extended_, name);
  if (found != extended_.end() && found->first == name) {
    found->second = amount;
  } else {
    extended_.emplace(found, name, amount);
  }
}

void Resources::add_extended(const Resources& other, Amount factor) {
  for (const auto& [name, amount] : other.extended_) set(name, get(name) + amount * factor);
  std::erase_if(extended_, [](const auto& entry) { return entry.second == 0; });
}

void Resources::raise_to(const Resources& other) {
  for (std::size_t index = 0; index < kCommon.size(); ++index) {
    if (other.common_[index] <= common_[index]) continue;
    common_[index] = other.common_[index];
    listed_ |= 1U << index;
  }
  for (const auto& [name, amount] : other.extended_) {
    if (amount > get(name)) set(name, amount);
  }
}

bool Resources::fits_in(const Resources& room) const {
  for (std::size_t index = 0; index < kCommon.size(); ++index) {
    if (common_[index] > 0 && common_[index] > room.common_[index]) return false;
  }
  return std::ranges::none_of(
      extended_, [&room](const auto& entry) { return entry.second > 0 && entry.second > room.get(entry.first); });
}

std::optional<std::string_view> Resources::first_over(const Resources& limit, const Resources& used) const {
  // Backwards, since people look for vcore first.
  for (std::size_t index = kCommon.size(); index-- > 0;) {
    const Amount asked = common_[index];
    if (asked > 0 && limit.lists(index) && used.common_[index] + asked > limit.common_[index]) return kCommon[index];
  }
  for (const auto& [name, most] : limit.extended_) {
    const Amount asked = get(name);
    if (asked > 0 && used.get(name) + asked > most) return name;
  }
  return std::nullopt;
}

Resources operator+(Resources left, const Resources& right) {
  left += right;
  return left;
}

Resources operator-(Resources left, const Resources& right) {
  left -= right;
  return left;
}

Resources operator*(const Resources& resources, Amount factor) {
  Resources product;
  product.add(resources, factor);
  return product;
}

std::string format_amount(std::string_view resource, Amount amount) {
  if (resource == kVcore) return amount % 1000 == 0 ? fmt::format("{}", amount / 1000) : fmt::format("{}m", amount);
  if (amount == 0 || !is_counted_in_bytes(resource)) return fmt::format("{}", amount);
  const auto scaled = [amount](Amount base, std::string_view prefixes, std::string_view ending) {
    Amount rest = amount;
    std::size_t power = 0;
    for (; power < prefixes.size() && rest % base == 0; ++power) rest /= base;
    return power == 0 ? fmt::format("{}", rest) : fmt::format("{}{}{}", rest, prefixes[power - 1], ending);
  };
  const std::string binary = scaled(1024, "KMGTPE", "i");
  const std::string decimal = scaled(1000, "kMGTPE", "");
  return binary.size() <= decimal.size() ? binary : decimal;
}

std::string format_resources(const Resources& resources) {
  std::string text;
  const auto append = [&text](std::string_view name, Amount amount) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", format_amount(name, amount), name);
  };
  for (const std::string_view name : {kVcore, kMemory}) {
    if (const auto amount = resources.find(name)) append(name, *amount);
  }
  for (const auto& [name, amount] : resources.extended()) append(name, amount);
  if (text.empty() && resources.find(kPods)) append(kPods, resources.pods());
  return text.empty() ? "nothing" : text;
}

}  // namespace rota
