#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace rota::buckets {

// Whether it has only ASCII letters, digits and `marks`.
inline bool is_word_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || marks.find(byte) != std::string_view::npos;
  });
}

inline bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; });
}

// In the one spelling that a signature allows.
inline std::string percent_encoded(std::string_view text, std::string_view kept = "") {
  const std::string marks = "-._~" + std::string(kept);
  std::string encoded;
  for (const char& byte : text) {
    encoded +=
        is_word_of({&byte, 1}, marks) ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return encoded;
}

}  // namespace rota::buckets
