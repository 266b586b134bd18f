#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace rota {

// Specialised beside each enum that is logged or shown, with one name for each value in order. A logged enum only
// ever grows at its end, together with its twin in schema/.
template <typename Enum>
inline constexpr std::array<std::string_view, 0> kNames{};

template <typename... Text>
constexpr std::array<std::string_view, sizeof...(Text)> names(Text... text) {
  return {text...};
}

template <typename Enum>
constexpr std::size_t index_of(Enum value) {
  return static_cast<std::size_t>(value);
}

template <typename Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>.at(index_of(value));
}

template <typename Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  for (std::size_t index = 0; index < kNames<Enum>.size(); ++index) {
    if (kNames<Enum>[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace rota
