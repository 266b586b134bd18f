#include "engine/objects/json_field.h"

#include <fmt/core.h>

#include <limits>

#include "engine/objects/quantity.h"
#include "engine/objects/text.h"

namespace rota {

JsonField JsonParser::parse(std::string_view json) {
  trail_.clear();
  simdjson::dom::element root;
  if (const auto error = parser_.parse(json.empty() ? "" : json.data(), json.size()).get(root)) {
    throw InputError(fmt::format("not valid JSON: {}", simdjson::error_message(error)));
  }
  return {root, !root.is_null(), &trail_, JsonField::kNone};
}

JsonField JsonField::child(simdjson::dom::element value, std::string_view key, std::int32_t position) const {
  trail_->push_back({key, position, step_});
  return {value, !value.is_null(), trail_, static_cast<std::int32_t>(trail_->size() - 1)};
}

simdjson::dom::array JsonField::array() const {
  simdjson::dom::array items;
  if (value_.get(items) != simdjson::SUCCESS) fail("must be a list");
  return items;
}

simdjson::dom::object JsonField::object() const {
  simdjson::dom::object entries;
  if (value_.get(entries) != simdjson::SUCCESS) fail("must be a map");
  return entries;
}

JsonField JsonField::operator[](std::string_view key) const {
  if (!present_) return *this;
  const simdjson::dom::object entries = object();
  for (auto entry = entries.begin(), end = entries.end(); entry != end; ++entry) {
    if (entry.key_equals(key)) return child(entry.value(), entry.key(), kNone);
  }
  return absent();
}

JsonField JsonField::in_any_case(std::string_view key) const {
  JsonField found = absent();
  if (!present_) return found;
  for (const auto entry : object()) {
    if (equal_in_any_case(entry.key, key)) found = child(entry.value, entry.key, kNone);
  }
  return found;
}

JsonField JsonField::as_root() const { return {value_, present_, trail_, kNone}; }

std::string_view JsonField::text(std::string_view fallback) const {
  std::string_view text;
  if (present_ && value_.get(text) != simdjson::SUCCESS) {
    fail(is_object() || is_array() ? "must be a string" : "must be a string, so put it in quotes");
  }
  return text.empty() ? fallback : text;
}

std::string_view JsonField::choice(std::initializer_list<std::string_view> allowed, std::string_view fallback) const {
  const std::string_view given = text(fallback);
  if (is_one_of(given, allowed)) return given;
  std::string listed;
  for (const std::string_view each : allowed) listed += fmt::format("{}{}", listed.empty() ? "" : ", ", each);
  const std::string cause = fmt::format("{} is not one of {}", in_quotes(given), listed);
  const auto is_misspelled = [given](std::string_view each) { return equal_in_any_case(each, given); };
  if (given.empty() || std::ranges::any_of(allowed, is_misspelled)) fail(cause);
  throw UnknownChoice(error(cause));
}

std::vector<std::string> JsonField::texts() const {
  return list_of([](const JsonField& item) { return std::string(item.text()); });
}

Labels JsonField::text_map() const {
  std::vector<Label> entries;
  for_each_entry([&](std::string_view key, const JsonField& value) {
    entries.push_back({std::string(key), std::string(value.text())});
  });
  return Labels(std::move(entries));
}

bool JsonField::boolean() const {
  bool truth = false;
  if (present_ && value_.get(truth) != simdjson::SUCCESS) fail("must be true or false");
  return truth;
}

std::int32_t JsonField::integer(std::int32_t fallback) const {
  using Limits = std::numeric_limits<std::int32_t>;
  std::int64_t number = fallback;
  if (present_ && (value_.get(number) != simdjson::SUCCESS || number < Limits::min() || number > Limits::max())) {
    fail("must be an integer of 32 bits, without quotes");
  }
  return static_cast<std::int32_t>(number);
}

std::optional<Time> JsonField::time() const {
  if (!present_) return std::nullopt;
  const std::optional<Time> parsed = parse_time(text());
  if (!parsed) fail(fmt::format("{} is not an RFC 3339 time", in_quotes(text())));
  return parsed;
}

std::int64_t JsonField::amount(std::string_view resource) const {
  if (!present_) return 0;
  std::string number;
  if (value_.type() == simdjson::dom::element_type::DOUBLE) {
    // The shortest digits that read back as the same double are the ones that were written.
    number = fmt::format("{}", value_.get_double().value_unsafe());
  } else if (!value_.is_string()) {
    number = json();
  }
  const std::string_view written = number.empty() ? trimmed(text()) : number;
  const std::optional<std::int64_t> parsed = parse_amount(resource, written);
  if (!parsed) fail(fmt::format("{} is not a quantity, such as 500m, 2 or 1.5Gi", in_quotes(written)));
  if (*parsed < 0) fail(fmt::format("the quantity {} is negative", in_quotes(written)));
  return *parsed;
}

std::string JsonField::json() const { return present_ ? simdjson::minify(value_) : "null"; }

void JsonField::fail(std::string_view cause) const { throw error(cause); }

FieldError JsonField::error(std::string_view cause) const {
  std::vector<std::string> steps;
  std::string path;
  for (std::int32_t index = step_; index != kNone; index = (*trail_)[index].previous) {
    const Step& step = (*trail_)[index];
    const bool keyed = step.position == kNone;
    steps.insert(steps.begin(), keyed ? std::string(step.key) : std::to_string(step.position));
    const std::string shown = is_made_of(steps.front(), "-_./") ? steps.front() : in_quotes(step.key);
    path.insert(0, keyed ? "." + shown : "[" + shown + "]");
  }
  if (path.starts_with('.')) path.erase(0, 1);
  return {path.empty() ? std::string(cause) : fmt::format("{}: {}", path, cause), std::move(steps)};
}

}  // namespace rota
