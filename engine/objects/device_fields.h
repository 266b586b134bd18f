#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/device_objects.h"
#include "engine/objects/json_field.h"

// What the readers of slices, classes and claims have in common. Only for the sources of this folder.

namespace rota::device_fields {

// Something that is well formed, but that Rota does not do. Even in a manifest it only keeps a pod waiting.
class Refusal : public InputError {
 public:
  using InputError::InputError;
};

[[noreturn]] void refuse(const JsonField& field, std::string_view cause = "Rota does not support this");
void refuse_all_but(const JsonField& map, std::initializer_list<std::string_view> known);
// Refuses each of these that is set, and is neither empty nor false.
void refuse_if_used(const JsonField& map, std::initializer_list<std::string_view> keys);

std::string required(const JsonField& parent, std::string_view key);
std::int64_t long_integer(const JsonField& field, std::int64_t fallback = 0);
// As it was written. Empty if it is absent.
std::string quantity(const JsonField& field);
Labels quantities(const JsonField& map);
std::vector<std::string> selectors(const JsonField& list);
std::vector<DeviceConfig> configs(const JsonField& list);

// Runs `read`, and returns what it refused or, unless `is_strict`, could not read.
template <typename Read>
std::string unsupported_in(bool is_strict, Read read) {
  try {
    read();
    return "";
  } catch (const Refusal& refusal) {
    return refusal.what();
  } catch (const FieldError& error) {
    if (is_strict) throw;
    return error.what();
  }
}

}  // namespace rota::device_fields
