#pragma once

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>
#include <cstring>
#include <string>
#include <string_view>
#include <variant>

#include "engine/model/check.h"
#include "engine/model/device_objects.h"
#include "engine/projector/wire.h"

// Values as bytes, field by field, for the process that wrote them to read again. This is no format.

namespace rota::what_if {

template <typename T>
void pack(const T& value, std::string& bytes) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::same_as<T, std::string>) {
    pack(value.size(), bytes);
    bytes += value;
  } else if constexpr (std::same_as<T, Resources>) {
    std::vector<std::pair<std::string, Amount>> amounts;
    value.for_each([&](std::string_view name, Amount amount) { amounts.emplace_back(name, amount); });
    pack(amounts, bytes);
  } else if constexpr (wire::kIsInstance<T, std::pair>) {
    pack(value.first, bytes);
    pack(value.second, bytes);
  } else if constexpr (wire::List<T>) {
    pack(value.size(), bytes);
    for (const auto& item : value) pack(item, bytes);
  } else if constexpr (wire::kIsInstance<T, std::shared_ptr>) {
    pack(*value, bytes);
  } else if constexpr (wire::Nullable<T>) {
    pack(static_cast<bool>(value), bytes);
    if (value) pack(*value, bytes);
  } else if constexpr (wire::kIsInstance<T, std::variant>) {
    pack(value.index(), bytes);
    std::visit([&](const auto& alternative) { pack(alternative, bytes); }, value);
  } else {
    boost::pfr::for_each_field(value, [&](const auto& field) { pack(field, bytes); });
  }
}

inline std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
  ROTA_CHECK(size <= bytes.size(), "a packed value is cut short");
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

// Consumes the front of `bytes`.
template <typename T>
T unpack(std::string_view& bytes) {
  T value{};
  if constexpr (std::is_trivially_copyable_v<T>) {
    std::memcpy(static_cast<void*>(&value), take_bytes(bytes, sizeof value).data(), sizeof value);
  } else if constexpr (std::same_as<T, std::string>) {
    value = take_bytes(bytes, unpack<std::size_t>(bytes));
  } else if constexpr (std::same_as<T, Resources>) {
    for (const auto& [name, amount] : unpack<std::vector<std::pair<std::string, Amount>>>(bytes)) {
      value.set(name, amount);
    }
  } else if constexpr (wire::kIsInstance<T, std::pair>) {
    value.first = unpack<typename T::first_type>(bytes);
    value.second = unpack<typename T::second_type>(bytes);
  } else if constexpr (std::same_as<T, Labels>) {
    value = Labels(unpack<std::vector<Label>>(bytes));
  } else if constexpr (wire::List<T>) {
    value.resize(unpack<std::size_t>(bytes));
    for (auto& item : value) item = unpack<typename T::value_type>(bytes);
  } else if constexpr (wire::kIsInstance<T, std::shared_ptr>) {
    value = std::make_shared<typename T::element_type>(unpack<std::remove_const_t<typename T::element_type>>(bytes));
  } else if constexpr (wire::Nullable<T>) {
    if (unpack<bool>(bytes)) value = T(unpack<std::remove_cvref_t<decltype(*value)>>(bytes));
  } else if constexpr (wire::kIsInstance<T, std::variant>) {
    boost::mp11::mp_with_index<std::variant_size_v<T>>(unpack<std::size_t>(bytes), [&](auto index) {
      value.template emplace<index>(unpack<std::variant_alternative_t<index, T>>(bytes));
    });
  } else {
    boost::pfr::for_each_field(value, [&]<typename Field>(Field& field) { field = unpack<Field>(bytes); });
  }
  return value;
}

}  // namespace rota::what_if
