#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/cel/selector.h"

namespace re2 {
class RE2;
}

// Values own nothing. They point into the device, or into the Run that made them.

namespace rota::cel {

struct Value;

// An error is a value, since the other side of `||` or `&&` may yet decide.
struct Error {
  std::string_view message;
};

struct List {
  const std::vector<Value>* items = nullptr;
};

// The attributes or the capacities: a map of domains, or the map of one domain.
struct Map {
  const Device* device = nullptr;
  bool is_capacity = false;
  std::optional<std::string_view> domain;
};

struct Optional {
  const Value* value = nullptr;
};

struct Value {
  template <class T>
  const T* as() const {
    return std::get_if<T>(&content);
  }
  std::string_view type_name() const;

  std::variant<bool, std::int64_t, std::string_view, const Quantity*, const Semver*, const re2::RE2*, const Device*,
               List, Map, Optional, Error>
      content;
};

// No operator can catch this, unlike an Error.
struct OutOfSteps {};

// The memory and the steps of one evaluation, or of working out the constants of a program.
class Run {
 public:
  void spend(std::size_t steps) {
    spent_ += steps;
    if (spent_ > kMostSteps) throw OutOfSteps{};
  }
  void spend_on_bytes(std::size_t count) { spend(count / 16); }

  template <class T, class... Arguments>
  const T* keep(Arguments&&... arguments) {
    return static_cast<const T*>(kept_.emplace_back(std::make_shared<T>(std::forward<Arguments>(arguments)...)).get());
  }
  Value string(std::string text) { return {std::string_view(*keep<std::string>(std::move(text)))}; }
  Value list(std::vector<Value> items) { return {List{keep<std::vector<Value>>(std::move(items))}}; }
  Value error(std::string message) { return {Error{*keep<std::string>(std::move(message))}}; }
  // The error for a value that is not of the wanted type. If it is an error itself, that one.
  Value mismatch(const Value& value, std::string_view wanted);

 private:
  std::size_t spent_ = 0;
  std::vector<std::shared_ptr<const void>> kept_;
};

// Unset if there is no such field.
std::optional<Value> field_of(const Device& device, std::string_view name);
// Unset if there is no such name. A domain is always found, if only as an empty map.
std::optional<Value> find_in(const Map& map, std::string_view key, Run& run);
// A list's items or a map's keys. Null for any other value.
const std::vector<Value>* items_of(const Value& value, Run& run);

// Values of different types are unequal.
bool are_equal(const Value& left, const Value& right, Run& run);

}  // namespace rota::cel
