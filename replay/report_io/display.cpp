#include "replay/report_io/display.h"

#include <fmt/format.h>

#include <vector>

#include "engine/objects/text.h"
#include "replay/report_io/errors.h"

namespace rota {

const Display& Display::plain() {
  static const Display kPlain;
  return kPlain;
}

std::string Display::encoded() const {
  std::vector<std::string> parts;
  if (width > 0) parts.push_back(fmt::format("width={}", width));
  if (has_colour) parts.emplace_back("colour");
  if (const std::string offsets = zone.encoded(); !offsets.empty()) parts.push_back("zone=" + offsets);
  return fmt::to_string(fmt::join(parts, "; "));
}

Display Display::decode(std::string_view text) {
  Display display;
  for (const std::string_view padded : split(text, ';')) {
    const std::string_view part = trimmed(padded);
    const std::string_view value = part.substr(part.find('=') + 1);
    const auto require = [&](auto parsed) {
      if (!parsed) throw BadParameter(fmt::format("{} cannot have {}", kDisplayField, in_quotes(part)));
      return *parsed;
    };
    if (part.starts_with("width=")) display.width = require(parse_integer<std::size_t>(value));
    if (part == "colour") display.has_colour = true;
    if (part.starts_with("zone=")) display.zone = require(Zone::decode(value));
  }
  return display;
}

}  // namespace rota
