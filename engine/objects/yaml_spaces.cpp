#include "engine/objects/yaml_spaces.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace rota {
namespace {

struct SpaceLookalike {
  std::string_view bytes;
  std::string_view name;
};

constexpr std::array kSpaceLookalikes{SpaceLookalike{"\xC2\xA0", "a no-break space (U+00A0)"},
                                      SpaceLookalike{"\xE2\x80\xAF", "a narrow no-break space (U+202F)"},
                                      SpaceLookalike{"\xE2\x80\x87", "a no-break figure space (U+2007)"},
                                      SpaceLookalike{"\xE2\x80\x8B", "a zero-width space (U+200B)"},
                                      SpaceLookalike{"\xE3\x80\x80", "an ideographic space (U+3000)"}};

std::string_view from_line(std::string_view text, int line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text;
}

bool was_meant_to_separate(std::string_view scalar, std::string_view space) {
  const std::size_t first = scalar.find(space);
  const std::string_view before = scalar.substr(0, first);
  const bool follows_key = before.ends_with(':') && before.find(' ') == std::string_view::npos;
  const bool precedes_comment = scalar.substr(first + space.size()).starts_with('#');
  return before.empty() || before == "-" || follows_key || precedes_comment || scalar.ends_with(space);
}

}  // namespace

bool is_indented_with_a_tab(std::string_view text, int line) {
  const std::string_view rest = from_line(text, line);
  return rest.substr(0, rest.find_first_not_of(" \t-")).find('\t') != std::string_view::npos;
}

std::optional<std::string> false_space_on(std::string_view text, int line) {
  const std::string_view rest = from_line(text, line);
  const std::string_view content = rest.substr(0, rest.find_first_of("#\n"));
  for (const SpaceLookalike& each : kSpaceLookalikes) {
    if (content.find(each.bytes) == std::string_view::npos) continue;
    return fmt::format("line {} has {}, which YAML does not take for a space; type a plain one", line, each.name);
  }
  return std::nullopt;
}

std::optional<FalseSpace> false_space_in(std::string_view scalar, bool is_key, std::string_view text, int line) {
  if (std::ranges::all_of(scalar, [](unsigned char byte) { return byte < 0x80; })) return std::nullopt;
  for (const SpaceLookalike& each : kSpaceLookalikes) {
    if (scalar.find(each.bytes) == std::string_view::npos) continue;
    if (!is_key && !was_meant_to_separate(scalar, each.bytes)) continue;
    // A scalar can go on over several lines.
    const std::string_view rest = from_line(text, line);
    const std::size_t at = rest.find(each.bytes);
    if (at != std::string_view::npos) line += static_cast<int>(std::ranges::count(rest.substr(0, at), '\n'));
    return FalseSpace{line, fmt::format("{} is no space to YAML, and would be part of a {}; type a plain one",
                                        each.name, is_key ? "key" : "value")};
  }
  return std::nullopt;
}

}  // namespace rota
