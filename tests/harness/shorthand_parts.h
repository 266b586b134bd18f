#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/objects/yaml.h"
#include "tests/harness/shorthand.h"

// What the builders of manifests share.

namespace rota::shorthand {

using Path = std::initializer_list<std::string_view>;

YamlNode text(std::string_view value);
YamlNode yaml(const std::string& source);
YamlNode list_of(YamlNode item);
// Makes what is missing on the way.
YamlNode& at(YamlNode& root, Path path);
void append(YamlNode& list, YamlNode item);
std::vector<std::string> split(const std::string& source, char separator);

// The settings of a statement, which must outlive this, and which of them nobody has asked for.
class Settings {
 public:
  using Entries = std::vector<std::pair<std::string, std::string>>;

  explicit Settings(const Statement& statement) : statement_(statement), unused_(statement.settings) {}

  std::string name() const { return statement_.word(1); }
  bool has(std::string_view key) const { return !statement_.setting(key).empty(); }
  const Entries& unused() const { return unused_; }

  std::string take(std::string_view key, std::string_view otherwise = "");
  // Without the prefix.
  Entries take_prefixed(std::string_view prefix);
  void copy(std::string_view key, YamlNode& root, Path path, std::string_view field, bool as_text = true);
  void copy_prefixed(std::string_view prefix, YamlNode& root, Path path);

 private:
  const Statement& statement_;
  Entries unused_;
};

}  // namespace rota::shorthand
