#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/device_objects.h"

// Capacities and counters are reckoned in thousandths.

namespace rota {

// 0 if the text is no quantity.
Amount thousandths_of(std::string_view quantity);
// A quantity, such as "30Gi" or "500m".
std::string format_thousandths(Amount thousandths);
// Resources are whole. A share's fraction is dropped, so that the shares of a device never count as more than it.
constexpr Amount charged_for(Amount thousandths) { return thousandths / 1000; }

// "DOMAIN/NAME" for the name of an attribute or a capacity.
std::string with_domain(std::string_view name, std::string_view driver);
bool is_same_name(std::string_view left, std::string_view right, std::string_view driver);

// One capacity of a device, and the amounts in which it is handed out.
struct CapacityRule {
  CapacityRule(const DeviceCapacity& listed, std::string_view driver);

  // What it costs to ask for an amount, or for none. Unset if the policy or the device's size forbids it.
  std::optional<Amount> cost_of(std::optional<Amount> asked) const;

  std::string name;      // As it is listed.
  std::string resource;  // What a share of it counts as.
  Amount value = 0;
  Amount fallback = 0;
  std::vector<Amount> valid_values;
  Amount least = 0;
  Amount most = 0;
  Amount step = 0;
};

struct CapacityWish {
  std::string name;
  Amount amount = 0;
};

}  // namespace rota
