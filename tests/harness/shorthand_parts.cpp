#include "tests/harness/shorthand_parts.h"

#include <algorithm>
#include <sstream>

namespace rota::shorthand {

YamlNode text(std::string_view value) { return {.type = YamlNode::Type::String, .text = std::string(value)}; }

YamlNode yaml(const std::string& source) { return parse_yaml(source, "shorthand").at(0); }

YamlNode list_of(YamlNode item) { return {.type = YamlNode::Type::List, .children = {std::move(item)}}; }

YamlNode& at(YamlNode& root, Path path) {
  YamlNode* node = &root;
  for (const std::string_view key : path) {
    const auto found = std::ranges::find(node->children, key, &YamlNode::key);
    node = found == node->children.end() ? &node->set(key, {}) : &*found;
  }
  return *node;
}

void append(YamlNode& list, YamlNode item) {
  list.type = YamlNode::Type::List;
  list.children.push_back(std::move(item));
}

std::vector<std::string> split(const std::string& source, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(source);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string Settings::take(std::string_view key, std::string_view otherwise) {
  std::erase_if(unused_, [&](const auto& each) { return each.first == key; });
  return statement_.setting(key, otherwise);
}

Settings::Entries Settings::take_prefixed(std::string_view prefix) {
  Entries entries;
  for (const auto& [key, value] : statement_.settings) {
    if (key.starts_with(prefix)) entries.emplace_back(key.substr(prefix.size()), take(key));
  }
  return entries;
}

void Settings::copy(std::string_view key, YamlNode& root, Path path, std::string_view field, bool as_text) {
  if (const std::string value = take(key); !value.empty())
    at(root, path).set(field, as_text ? text(value) : yaml(value));
}

void Settings::copy_prefixed(std::string_view prefix, YamlNode& root, Path path) {
  for (const auto& [key, value] : take_prefixed(prefix)) at(root, path).set(key, text(value));
}

}  // namespace rota::shorthand
