#include "engine/objects/quantity.h"

#include <algorithm>
#include <limits>

#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();

struct Scale {
  std::int64_t power_of_ten = 0;
  Amount factor = 1;
};

std::optional<Scale> scale_of(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const std::size_t place = std::string_view("num kMGTPE").find(suffix.front());
    if (place == std::string_view::npos || suffix == " ") return std::nullopt;
    return Scale{.power_of_ten = 3 * static_cast<std::int64_t>(place) - 9};
  }
  if (suffix.substr(1) == "i") {
    const std::size_t place = std::string_view("KMGTPE").find(suffix.front());
    if (place == std::string_view::npos) return std::nullopt;
    return Scale{.factor = Amount{1} << (10 * (place + 1))};
  }
  const auto exponent =
      lower_case(suffix.front()) == 'e' ? parse_integer<std::int32_t>(suffix.substr(1)) : std::nullopt;
  return exponent ? std::optional(Scale{.power_of_ten = *exponent}) : std::nullopt;
}

// The digits, with the point after the first `point` of them, times `factor`, rounded up.
std::int64_t magnitude(std::string_view digits, std::int64_t point, Amount factor) {
  const std::size_t zeros = digits.find_first_not_of('0');
  if (zeros == std::string_view::npos) return 0;
  digits.remove_prefix(zeros);
  point -= static_cast<std::int64_t>(zeros);
  // The factor has at most 19 digits, and so has the result.
  if (point > 19) return kMost;
  if (point < -19) return 1;
  const auto count = static_cast<std::int64_t>(digits.size());
  const auto digit_at = [&](std::int64_t place) { return place >= 0 && place < count ? digits[place] - '0' : 0; };

  // Long multiplication of the fraction from its last digit, of which only the carry and any remainder matter.
  Amount carry = 0;
  bool inexact = false;
  for (std::int64_t place = count - 1; place >= point; --place) {
    carry += digit_at(place) * factor;
    inexact = inexact || carry % 10 != 0;
    carry /= 10;
  }
  Amount whole = 0;
  for (std::int64_t place = 0; place < point; ++place) whole = whole * 10 + digit_at(place);
  return static_cast<std::int64_t>(std::min<Amount>(whole * factor + carry + (inexact ? 1 : 0), kMost));
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<std::int64_t> parse_scaled(std::string_view text, int power_of_ten) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(take_digits(text));
  const auto point = static_cast<std::int64_t>(digits.size());
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    digits += take_digits(text);
  }
  const std::optional<Scale> scale = scale_of(text);
  if (digits.empty() || !scale) return std::nullopt;
  const std::int64_t size = magnitude(digits, point + scale->power_of_ten + power_of_ten, scale->factor);
  return negative ? -size : size;
}

}  // namespace

std::optional<std::int64_t> parse_quantity(std::string_view text) { return parse_scaled(text, 0); }

std::optional<std::int64_t> parse_amount(std::string_view kubernetes_name, std::string_view text) {
  return parse_scaled(text, kubernetes_name == "cpu" ? 3 : 0);
}

}  // namespace rota
