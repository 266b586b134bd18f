#include "tools/http/yaml_writer.h"

#include <re2/re2.h>

namespace rota {
namespace {

// Quoted, unless no reader could take it for anything but text.
std::string yaml_text(const std::string& text) {
  static const RE2 kPlain(R"([a-zA-Z][\w./-]*|[0-9]+[kKMGTPEm]i?)");
  static const RE2 kReserved("(?i)y|n|yes|no|on|off|true|false|null");
  return RE2::FullMatch(text, kPlain) && !RE2::FullMatch(text, kReserved) ? text : json_quoted(text);
}

// `lead` starts the first line, in place of the indentation.
void write_yaml(const YamlNode& node, std::string lead, std::string& out) {
  if (node.children.empty()) {
    out += lead + (node.type == YamlNode::Type::String ? yaml_text(node.text) : to_json(node)) + '\n';
    return;
  }
  const std::string indentation(lead.size(), ' ');
  for (const YamlNode& child : node.children) {
    if (node.is_list()) {
      write_yaml(child, lead + "- ", out);
    } else if (child.children.empty()) {
      write_yaml(child, lead + yaml_text(child.key) + ": ", out);
    } else {
      out += lead + yaml_text(child.key) + ":\n";
      write_yaml(child, indentation + "  ", out);
    }
    lead = indentation;
  }
}

}  // namespace

std::string to_yaml(const YamlNode& document) {
  std::string text;
  write_yaml(document, "", text);
  return text;
}

}  // namespace rota
