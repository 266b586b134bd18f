#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "replay/report_io/zone.h"

namespace rota {

// How a person wants tables shown. JSON and CSV take no notice of it.
struct Display {
  std::size_t width = 0;  // In columns of the terminal. Zero is any.
  bool has_colour = false;
  Zone zone;

  // Any width, no colour, and UTC.
  static const Display& plain();

  // As the value of kDisplayField: "width=80; colour; zone=...". It is empty for a plain one.
  std::string encoded() const;
  // Skips what it does not know, which a later release may send. Throws BadParameter for a malformed value.
  static Display decode(std::string_view text);
};

// In a request for a report. It is no parameter, since an earlier release would refuse that.
inline constexpr std::string_view kDisplayField = "Rota-Display";

}  // namespace rota
