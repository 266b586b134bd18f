#pragma once

#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/check.h"
#include "engine/model/labels.h"
#include "engine/model/time.h"

// Typed access to parsed JSON, with errors that name the field. Only for the sources of this folder.

namespace rota {

// The message is "PATH: cause".
class FieldError : public InputError {
 public:
  FieldError(const std::string& message, std::vector<std::string> steps)
      : InputError(message), steps_(std::move(steps)) {}

  // The keys and list positions that lead to the field.
  const std::vector<std::string>& steps() const { return *steps_; }

 private:
  Shared<std::vector<std::string>> steps_;
};

// A word that is none of a field's choices, in any letter case. A later Kubernetes may know it.
class UnknownChoice : public FieldError {
 public:
  explicit UnknownChoice(const FieldError& error) : FieldError(error) {}
};

// A value, or the absence of one; null counts as absent. An absent field reads as empty or as the given fallback,
// and one of the wrong type throws FieldError. Valid until its JsonParser parses again.
class JsonField {
 public:
  explicit operator bool() const { return present_; }

  JsonField operator[](std::string_view key) const;
  // As Go matches a struct's fields: the last of those that differ only in letter case.
  JsonField in_any_case(std::string_view key) const;
  // The same value, with paths that start from it.
  JsonField as_root() const;

  // Calls visit(item).
  template <typename Visit>
  void for_each_item(Visit visit) const {
    if (!present_) return;
    std::int32_t position = 0;
    for (const simdjson::dom::element item : array()) visit(child(item, "", position++));
  }

  // Calls visit(key, value).
  template <typename Visit>
  void for_each_entry(Visit visit) const {
    if (!present_) return;
    for (const auto entry : object()) visit(entry.key, child(entry.value, entry.key, kNone));
  }

  template <typename Read>
  auto list_of(Read read) const {
    std::vector<decltype(read(*this))> items;
    for_each_item([&](const JsonField& item) { items.push_back(read(item)); });
    return items;
  }

  bool is_object() const { return present_ && value_.is_object(); }
  bool is_array() const { return present_ && value_.is_array(); }
  bool has_items() const { return present_ && array().size() > 0; }

  // An empty string gives the fallback too.
  std::string_view text(std::string_view fallback = "") const;
  std::string_view choice(std::initializer_list<std::string_view> allowed, std::string_view fallback = "") const;
  std::vector<std::string> texts() const;
  Labels text_map() const;
  bool boolean() const;
  std::int32_t integer(std::int32_t fallback = 0) const;
  std::optional<Time> time() const;
  // A quantity that is not negative, as a string or a bare number, in Rota's unit for that Kubernetes resource.
  std::int64_t amount(std::string_view resource) const;
  std::string json() const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  friend class JsonParser;

  static constexpr std::int32_t kNone = -1;

  struct Step {
    std::string_view key;
    std::int32_t position;
    std::int32_t previous;
  };

  JsonField(simdjson::dom::element value, bool present, std::vector<Step>* trail, std::int32_t step)
      : value_(value), trail_(trail), step_(step), present_(present) {}

  JsonField child(simdjson::dom::element value, std::string_view key, std::int32_t position) const;
  FieldError error(std::string_view cause) const;
  JsonField absent() const { return {value_, false, trail_, step_}; }
  simdjson::dom::array array() const;
  simdjson::dom::object object() const;

  simdjson::dom::element value_;
  // Fields record how they were reached, so that a path is spelled out only for an error.
  std::vector<Step>* trail_;
  std::int32_t step_;
  bool present_;
};

class JsonParser {
 public:
  // Throws InputError if the text is not JSON.
  JsonField parse(std::string_view json);

 private:
  simdjson::dom::parser parser_;
  std::vector<JsonField::Step> trail_;
};

}  // namespace rota
