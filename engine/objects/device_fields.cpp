#include "engine/objects/device_fields.h"

#include "engine/objects/text.h"

namespace rota::device_fields {

void refuse(const JsonField& field, std::string_view cause) {
  try {
    field.fail(cause);
  } catch (const FieldError& error) {
    throw Refusal(error.what());
  }
}

void refuse_all_but(const JsonField& map, std::initializer_list<std::string_view> known) {
  map.for_each_entry([&](std::string_view key, const JsonField& value) {
    if (value && !is_one_of(key, known)) refuse(value, "Rota does not know this field");
  });
}

void refuse_if_used(const JsonField& map, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const JsonField field = map[key]; field && !is_one_of(field.json(), {"[]", "{}", "false"})) refuse(field);
  }
}

std::string required(const JsonField& parent, std::string_view key) {
  const std::string_view text = parent[key].text();
  if (text.empty()) parent.fail(std::string(key) + " is missing");
  return std::string(text);
}

std::int64_t long_integer(const JsonField& field, std::int64_t fallback) {
  if (!field) return fallback;
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(field.json());
  if (!number) field.fail("must be an integer of 64 bits, without quotes");
  return *number;
}

std::string quantity(const JsonField& field) {
  if (!field) return "";
  field.amount("");
  const std::string json = field.json();
  return json.starts_with('"') ? std::string(trimmed(field.text())) : json;
}

Labels quantities(const JsonField& map) {
  std::vector<Label> entries;
  map.for_each_entry(
      [&](std::string_view name, const JsonField& value) { entries.push_back({std::string(name), quantity(value)}); });
  return Labels(std::move(entries));
}

std::vector<std::string> selectors(const JsonField& list) {
  return list.list_of([](const JsonField& selector) {
    refuse_all_but(selector, {"cel"});
    if (!selector["cel"]) refuse(selector, "Rota knows only selectors with cel");
    refuse_all_but(selector["cel"], {"expression"});
    return required(selector["cel"], "expression");
  });
}

std::vector<DeviceConfig> configs(const JsonField& list) {
  return list.list_of([](const JsonField& config) {
    refuse_all_but(config, {"requests", "opaque"});
    const JsonField opaque = config["opaque"];
    if (!opaque) refuse(config, "Rota knows only opaque configuration");
    return DeviceConfig{config["requests"].texts(), required(opaque, "driver"), opaque["parameters"].json()};
  });
}

}  // namespace rota::device_fields
