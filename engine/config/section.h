#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/resources.h"
#include "engine/objects/yaml.h"

namespace rota {

// A value of a queues.yaml, perhaps absent, that knows how to report on itself. An absent one reads as empty, and one
// of the wrong type throws InputError. The file's name, its tree and the warnings must outlive it.
class Section {
 public:
  Section(const YamlNode& root, std::string_view file, std::vector<std::string>& warnings)
      : node_(&root), line_(root.line), file_(file), warnings_(&warnings) {}

  explicit operator bool() const { return !node_->is_null(); }
  const std::string& key() const { return node_->key; }

  // The same value, whose messages and those of its parts name `subject`, such as "queue root.etl".
  Section about(std::string subject) const;
  Section operator[](std::string_view key) const;
  // Fails unless it is a map with no other keys than these.
  void allow_keys(std::initializer_list<std::string_view> keys) const;
  // Without the null ones.
  std::vector<Section> items() const;
  std::vector<Section> entries() const;

  // Any scalar, as it was written.
  const std::string& text() const;
  std::vector<std::string> texts() const;
  bool boolean(bool fallback = false) const;
  double number() const;
  std::int64_t count() const;
  // A map of quantities, in the narrow syntax of queues.yaml.
  Resources resources() const;

  [[noreturn]] void fail(std::string_view cause) const;
  void warn(std::string_view cause) const;
  // Warns if this entry's key is "cpu", which no pod asks for under that name.
  void warn_of_cpu() const;

 private:
  Section part(const YamlNode& node) const;
  std::string message(std::string_view cause) const;
  [[noreturn]] void fail_as_not(std::string_view expected) const;
  Amount quantity() const;

  const YamlNode* node_;
  int line_;  // For an absent value, that of the map which lacks it.
  std::string_view file_;
  std::string subject_;
  std::vector<std::string>* warnings_;
};

}  // namespace rota
