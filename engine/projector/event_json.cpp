#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "engine/projector/codec.h"
#include "engine/projector/wire.h"
#include "schema/events_generated.h"

namespace rota {
namespace {

namespace json = boost::json;
using flatbuffers::TypeTable;

// The table that a slot holds, or holds a vector of. Null for a string or a number.
const TypeTable* type_of(const TypeTable& table, std::size_t slot) {
  const int reference = table.type_codes[slot].sequence_ref;
  return reference < 0 ? nullptr : table.type_refs[reference]();
}

template <typename T>
bool is_set(const T& value) {
  if constexpr (wire::Nullable<T>) {
    return static_cast<bool>(value);
  } else if constexpr (requires { value.empty(); }) {
    return !value.empty();
  } else if constexpr (std::is_enum_v<T> && !wire::NamedEnum<T>) {
    return value != T::None;
  } else {
    return true;
  }
}

json::object to_json(const Resources& resources, const TypeTable*) {
  json::object object;
  // No single pod's, node's or queue's amount needs more than 64 bits.
  resources.for_each([&](std::string_view name, Amount amount) { object[name] = static_cast<std::int64_t>(amount); });
  return object;
}

json::object to_json(const Labels& labels, const TypeTable*) {
  json::object object;
  for (const Label& label : labels) object[label.key] = label.value;
  return object;
}

template <typename T>
json::value to_json(const T& value, const TypeTable* type) {
  if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
    return json::value(value);
  } else if constexpr (wire::NamedEnum<T>) {
    return json::value(name_of(value));
  } else if constexpr (wire::Scalar<T>) {
    return json::value(wire::stored(value));
  } else if constexpr (wire::Nullable<T>) {
    return to_json(*value, type);
  } else if constexpr (wire::List<T>) {
    json::array array;
    for (const auto& element : value) array.push_back(to_json(element, type));
    return array;
  } else {
    json::object object;
    boost::pfr::for_each_field(value, [&](const auto& field, std::size_t slot) {
      if (is_set(field)) object[type->names[slot]] = to_json(field, type_of(*type, slot));
    });
    return object;
  }
}

}  // namespace

// A union's first member is NONE.
std::string_view event_name(const Event& event) { return schema::EventTypeTable()->names[event.index() + 1]; }

std::string event_json(const Event& event) {
  const TypeTable* type = type_of(*schema::EventTypeTable(), event.index() + 1);
  return json::serialize(std::visit([type](const auto& body) { return to_json(body, type); }, event));
}

}  // namespace rota
