#include "engine/cel/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "engine/cel/lexer.h"

namespace rota::cel {
namespace {

struct QualifiedName {
  std::string_view domain;
  std::string_view name;
};

QualifiedName qualify(std::string_view name, const Device& device) {
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos) return {device.driver, name};
  return {name.substr(0, slash), name.substr(slash + 1)};
}

template <class T>
const T* find_named(const std::vector<Named<T>>& entries, const Map& map, std::string_view key) {
  for (const Named<T>& entry : entries) {
    if (!entry.name.ends_with(key)) continue;
    const auto [domain, name] = qualify(entry.name, *map.device);
    if (name == key && domain == map.domain) return &entry.value;
  }
  return nullptr;
}

template <class T>
std::vector<Value> keys_of(const std::vector<Named<T>>& entries, const Map& map, Run& run) {
  run.spend(entries.size());
  std::vector<std::string_view> keys;
  for (const Named<T>& entry : entries) {
    const auto [domain, name] = qualify(entry.name, *map.device);
    if (!map.domain || domain == map.domain) keys.push_back(map.domain ? name : domain);
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::vector<Value> values;
  values.reserve(keys.size());
  for (const std::string_view key : keys) values.push_back({key});
  return values;
}

Value value_of(const Attribute& attribute, std::string_view name, Run& run) {
  if (const auto* text = std::get_if<std::string>(&attribute)) return {std::string_view(*text)};
  if (const auto* number = std::get_if<std::int64_t>(&attribute)) return {*number};
  if (const auto* flag = std::get_if<bool>(&attribute)) return {*flag};
  if (const auto* version = std::get_if<Semver>(&attribute)) return {version};
  return run.error(fmt::format("reading the list attribute {} is not supported", shown(name)));
}

bool have_equal_items(const Value& left, const Value& right, Run& run) {
  return std::ranges::equal(*items_of(left, run), *items_of(right, run),
                            [&](const Value& one, const Value& other) { return are_equal(one, other, run); });
}

}  // namespace

std::string_view Value::type_name() const {
  static constexpr std::array<std::string_view, std::variant_size_v<decltype(content)>> kTypeNames = {
      "bool", "int", "string", "quantity", "semver", "pattern", "device", "list", "map", "optional", "error"};
  return kTypeNames[content.index()];
}

Value Run::mismatch(const Value& value, std::string_view wanted) {
  if (value.as<Error>() != nullptr) return value;
  return error(fmt::format("expected {}, but got {}", wanted, value.type_name()));
}

std::optional<Value> field_of(const Device& device, std::string_view name) {
  if (name == "attributes") return Value{Map{.device = &device}};
  if (name == "driver") return Value{std::string_view(device.driver)};
  if (name == "capacity") return Value{Map{.device = &device, .is_capacity = true}};
  if (name == "allowMultipleAllocations") return Value{device.allow_multiple_allocations};
  return std::nullopt;
}

std::optional<Value> find_in(const Map& map, std::string_view key, Run& run) {
  if (!map.domain) return Value{Map{map.device, map.is_capacity, key}};
  if (map.is_capacity) {
    const Quantity* amount = find_named(map.device->capacity, map, key);
    return amount != nullptr ? std::optional(Value{amount}) : std::nullopt;
  }
  const Attribute* attribute = find_named(map.device->attributes, map, key);
  return attribute != nullptr ? std::optional(value_of(*attribute, key, run)) : std::nullopt;
}

const std::vector<Value>* items_of(const Value& value, Run& run) {
  if (const auto* list = value.as<List>()) return list->items;
  const auto* map = value.as<Map>();
  if (map == nullptr) return nullptr;
  return run.keep<std::vector<Value>>(map->is_capacity ? keys_of(map->device->capacity, *map, run)
                                                       : keys_of(map->device->attributes, *map, run));
}

bool are_equal(const Value& left, const Value& right, Run& run) {
  run.spend(1);
  if (left.content.index() != right.content.index()) return false;
  const auto equals_right = [&]<class T>(const T& one) {
    const T& other = *right.as<T>();
    if constexpr (std::is_same_v<T, const Quantity*> || std::is_same_v<T, const Semver*>) {
      return *one == *other;
    } else if constexpr (std::is_same_v<T, List>) {
      return have_equal_items(left, right, run);
    } else if constexpr (std::is_same_v<T, Map>) {
      return have_equal_items(left, right, run) && std::ranges::all_of(*items_of(left, run), [&](const Value& key) {
               const std::string_view name = *key.as<std::string_view>();
               return are_equal(*find_in(one, name, run), *find_in(other, name, run), run);
             });
    } else if constexpr (std::is_same_v<T, Optional>) {
      return one.value && other.value ? are_equal(*one.value, *other.value, run) : one.value == other.value;
    } else if constexpr (std::is_same_v<T, Error>) {
      return false;
    } else {
      if constexpr (std::is_same_v<T, std::string_view>) run.spend_on_bytes(std::min(one.size(), other.size()));
      return one == other;
    }
  };
  return std::visit(equals_right, left.content);
}

}  // namespace rota::cel
