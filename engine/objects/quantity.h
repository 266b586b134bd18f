#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/model/resources.h"

// Kubernetes' quantities, in exact arithmetic.

namespace rota {

// In whole units, rounded away from zero and held to the range of 64 bits. Unset if the text is no quantity.
std::optional<std::int64_t> parse_quantity(std::string_view text);

// The same in Rota's unit for a resource that is named as Kubernetes names it: thousandths for "cpu".
std::optional<std::int64_t> parse_amount(std::string_view kubernetes_name, std::string_view text);

constexpr std::string_view resource_name(std::string_view kubernetes_name) {
  return kubernetes_name == "cpu" ? kVcore : kubernetes_name;
}

constexpr std::string_view kubernetes_name(std::string_view resource) { return resource == kVcore ? "cpu" : resource; }

}  // namespace rota
