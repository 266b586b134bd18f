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

struct FalseSpace {
  int line = 0;
  SpaceLookalike kind;
};

// The first in any node's `part`, which is its key or its text.
std::optional<FalseSpace> first_in(const std::vector<YamlNode>& nodes, std::string YamlNode::* part,
                                   std::string_view text) {
  for (const YamlNode& node : nodes) {
    const std::string& scalar = node.*part;
    const auto* const kind = std::ranges::find_if(
        kSpaceLookalikes, [&](const SpaceLookalike& each) { return scalar.find(each.bytes) != std::string::npos; });
    // A block is prose, or else a file that is looked at when it is read.
    if (kind != kSpaceLookalikes.end() && scalar.find('\n') == std::string::npos) {
      // A value can start below its key, and go on over several lines.
      const std::string_view rest = from_line(text, node.line);
      const std::size_t at = rest.find(kind->bytes);
      const auto lines_below = at == std::string_view::npos ? 0 : std::ranges::count(rest.substr(0, at), '\n');
      return FalseSpace{node.line + static_cast<int>(lines_below), *kind};
    }
    if (const std::optional<FalseSpace> below = first_in(node.children, part, text)) return below;
  }
  return std::nullopt;
}

std::string clause_about(const FalseSpace& space) {
  return fmt::format("line {} has {}, which YAML does not take for a space; type a plain one", space.line,
                     space.kind.name);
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
    if (content.find(each.bytes) != std::string_view::npos) return clause_about({line, each});
  }
  return std::nullopt;
}

std::optional<std::string> false_space_among(const std::vector<YamlNode>& documents, std::string_view text) {
  for (const auto part : {&YamlNode::key, &YamlNode::text}) {
    if (const std::optional<FalseSpace> space = first_in(documents, part, text)) return clause_about(*space);
  }
  return std::nullopt;
}

void refuse_false_spaces_in_keys(const std::vector<YamlNode>& documents, std::string_view text, std::string_view name) {
  const std::optional<FalseSpace> space = first_in(documents, &YamlNode::key, text);
  if (!space) return;
  fail_at(name, space->line,
          fmt::format("{} is no space to YAML, and would be part of a key; type a plain one", space->kind.name));
}

}  // namespace rota
