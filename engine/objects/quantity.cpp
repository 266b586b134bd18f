#include "engine/objects/quantity.h"

#include "engine/cel/quantity.h"

namespace rota {
namespace {

std::optional<std::int64_t> parse_scaled(std::string_view text, int decimals) {
  const std::optional<cel::Quantity> quantity = cel::Quantity::parse(text);
  return quantity ? std::optional(quantity->rounded(decimals)) : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> parse_quantity(std::string_view text) { return parse_scaled(text, 0); }

std::optional<std::int64_t> parse_amount(std::string_view kubernetes_name, std::string_view text) {
  return parse_scaled(text, kubernetes_name == "cpu" ? 3 : 0);
}

}  // namespace rota
