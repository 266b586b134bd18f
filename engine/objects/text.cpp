#include "engine/objects/text.h"

#include <fmt/core.h>

namespace rota {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) each = lower_case(each);
  return lower;
}

bool equal_in_any_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](char one, char other) { return lower_case(one) == lower_case(other); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool is_made_of(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [others](char each) {
    return is_letter(each) || is_digit(each) || others.find(each) != std::string_view::npos;
  });
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMostShown = 120;
  std::size_t shown = std::min(text.size(), kMostShown);
  // Never cut inside a character of several bytes.
  while (shown > 0 && shown < text.size() && (static_cast<unsigned char>(text[shown]) & 0xC0U) == 0x80U) --shown;
  std::string quoted = "'";
  for (const char each : text.substr(0, shown)) {
    const auto code = static_cast<unsigned char>(each);
    quoted += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, each);
  }
  return quoted + (shown < text.size() ? "...'" : "'");
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (text.empty()) return std::nullopt;  // As for nearly every pod.
  if (is_one_of(text, {"1", "t", "T", "true", "True", "TRUE"})) return true;
  if (is_one_of(text, {"0", "f", "F", "false", "False", "FALSE"})) return false;
  return std::nullopt;
}

}  // namespace rota
