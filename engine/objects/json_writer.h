#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "engine/model/labels.h"
#include "engine/model/resources.h"

namespace rota {

// Appends compact JSON to a string, with no tree in between. The caller balances its objects and arrays. The output is
// always valid UTF-8: a byte that is not becomes U+FFFD.
class JsonWriter {
 public:
  // `out` must outlive the writer.
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  // As the value of a member.
  JsonWriter& begin_object(std::string_view name) { return key(name).begin_object(); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);
  // Ends a line of JSON Lines, after a whole value.
  JsonWriter& end_line();

  JsonWriter& null() { return raw("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool truth) { return raw(truth ? "true" : "false"); }
  JsonWriter& value(Amount number);
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    return value(static_cast<Amount>(number));
  }
  // Null if it is not finite.
  JsonWriter& value(double number);
  // Each is an object.
  JsonWriter& value(const Resources& resources);
  JsonWriter& value(const Labels& labels);
  // `json` is one whole value.
  JsonWriter& raw(std::string_view json);

  template <typename Range>
  JsonWriter& array(const Range& items) {
    begin_array();
    for (const auto& item : items) value(item);
    return end_array();
  }

  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  // Leaves the field out if it is 0, false or empty, as YuniKorn does.
  template <typename Value>
  JsonWriter& field_if_set(std::string_view name, const Value& content) {
    if constexpr (requires { content.empty(); }) {
      return content.empty() ? *this : field(name, content);
    } else {
      return content == Value{} ? *this : field(name, content);
    }
  }

  template <typename Range>
  JsonWriter& array_if_any(std::string_view name, const Range& items) {
    return items.empty() ? *this : key(name).array(items);
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void separate();

  std::string& out_;
  bool after_value_ = false;
};

// One value, which `write(JsonWriter&)` writes.
template <typename Write>
std::string json_value(Write write) {
  std::string text;
  JsonWriter json(text);
  write(json);
  return text;
}

// One object, whose members `fill(JsonWriter&)` writes.
template <typename Fill>
std::string json_object(Fill fill) {
  return json_value([&fill](JsonWriter& json) {
    fill(json.begin_object());
    json.end_object();
  });
}

// The same for an array and its items.
template <typename Fill>
std::string json_array(Fill fill) {
  return json_value([&fill](JsonWriter& json) {
    fill(json.begin_array());
    json.end_array();
  });
}

// `text`, with U+FFFD for each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view text);

}  // namespace rota
