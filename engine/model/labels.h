#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/shared.h"

namespace rota {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";

struct Label {
  std::string key;
  std::string value;
  bool operator==(const Label&) const = default;
};

// An immutable map of text to text, sorted by key and cheap to copy: labels, annotations, properties or settings.
class Labels {
 public:
  Labels() = default;
  // Of two entries with one key, the later wins.
  explicit Labels(std::vector<Label> entries);
  Labels(std::initializer_list<Label> entries) : Labels(std::vector<Label>(entries)) {}

  std::optional<std::string_view> find(std::string_view key) const {
    if (!entries_) return std::nullopt;
    for (const Label& entry : *entries_) {
      if (entry.key == key) return entry.value;
    }
    return std::nullopt;
  }
  // Empty if the key is absent.
  std::string_view get(std::string_view key) const { return find(key).value_or(""); }
  // These entries, overridden by those of `other`.
  Labels merged_with(const Labels& other) const;

  bool empty() const { return entries_->empty(); }
  std::size_t size() const { return entries_->size(); }
  auto begin() const { return entries_->begin(); }
  auto end() const { return entries_->end(); }
  const void* identity() const { return entries_.identity(); }

  bool operator==(const Labels&) const = default;

 private:
  Shared<std::vector<Label>> entries_;
};

}  // namespace rota
