#pragma once

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/enum_names.h"

// Small readers of ASCII text, which no locale affects.

namespace rota {

constexpr bool is_digit(char each) { return each >= '0' && each <= '9'; }
constexpr char lower_case(char each) { return each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each; }
constexpr bool is_letter(char each) { return lower_case(each) >= 'a' && lower_case(each) <= 'z'; }

std::string lower_case(std::string_view text);
bool equal_in_any_case(std::string_view left, std::string_view right);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);
// Whether it has nothing but letters, digits and the characters of `others`.
bool is_made_of(std::string_view text, std::string_view others);

std::string_view trimmed(std::string_view text);
// Empty pieces are kept, so there is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

// In single quotes for a message: on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);

// As Go reads one: "1", "t", "T", "true", "True", "TRUE" and their opposites.
std::optional<bool> parse_boolean(std::string_view text);

// Decimal, with an optional sign.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <typename Enum>
std::optional<Enum> named_in_any_case(std::string_view name) {
  for (const std::string_view known : kNames<Enum>) {
    if (equal_in_any_case(known, name)) return enum_named<Enum>(known);
  }
  return std::nullopt;
}

}  // namespace rota
