#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/cel/quantity.h"
#include "engine/cel/semver.h"

// What a selector sees of a device.

namespace rota::cel {

// An attribute that holds a list, or a type that is unknown. It is there for has(), but reading it is an error.
struct Unreadable {
  bool operator==(const Unreadable&) const = default;
};

using Attribute = std::variant<bool, std::int64_t, std::string, Semver, Unreadable>;

template <class T>
struct Named {
  bool operator==(const Named&) const = default;

  std::string name;  // `DOMAIN/NAME`, or only `NAME` in the driver's domain.
  T value;
};

struct Device {
  bool operator==(const Device&) const = default;

  std::string driver;
  bool allow_multiple_allocations = false;
  std::vector<Named<Attribute>> attributes;
  std::vector<Named<Quantity>> capacity;
};

}  // namespace rota::cel
