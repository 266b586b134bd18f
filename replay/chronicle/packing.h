#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "engine/model/check.h"
#include "engine/model/resources.h"
#include "engine/model/time.h"

// A section of the chronicle is a run of records that only ever grows. Most are a few small numbers, so a number takes
// only the bytes that it needs. A struct lists what is stored of it in `static auto fields(auto& self)`.

namespace rota::chronicle {

template <typename T>
concept Whole = std::integral<T> || std::is_enum_v<T>;
template <typename T>
concept Record = requires(T& record) { T::fields(record); };

inline constexpr unsigned kBitsInPackedByte = 7;
inline constexpr unsigned kMoreBytesFollow = 1U << kBitsInPackedByte;

class Packer {
 public:
  // `out` must outlive it.
  explicit Packer(std::string& out) : out_(out) {}

  void put(Amount number) {
    // The sign goes to the lowest bit, so that small negative numbers are short too.
    auto bits = static_cast<__uint128_t>(number) << 1U;
    if (number < 0) bits = ~bits;
    for (; bits >= kMoreBytesFollow; bits >>= kBitsInPackedByte) out_ += static_cast<char>(bits | kMoreBytesFollow);
    out_ += static_cast<char>(bits);
  }
  void put(Whole auto number) { put(static_cast<Amount>(number)); }
  void put(Duration length) { put(length.count()); }
  void put(Time time) { put(time.time_since_epoch()); }
  void put(std::string_view text) {
    put(text.size());
    out_ += text;
  }
  template <Record T>
  void put(const T& record) {
    std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(record));
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }

 private:
  std::string& out_;
};

// Text is given as views into the bytes.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  template <typename T>
  T take() {
    T value{};
    read(value);
    return value;
  }

 private:
  std::string_view take_bytes(std::size_t size) {
    ROTA_CHECK(size <= rest_.size(), "a section of the chronicle ends within a record");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  void read(Amount& number) {
    __uint128_t bits = 0;
    unsigned byte = kMoreBytesFollow;
    for (unsigned shift = 0; byte >= kMoreBytesFollow && shift < 8 * sizeof(bits); shift += kBitsInPackedByte) {
      byte = static_cast<unsigned char>(take_bytes(1).front());
      bits |= static_cast<__uint128_t>(byte % kMoreBytesFollow) << shift;
    }
    number = static_cast<Amount>(bits % 2 == 0 ? bits >> 1U : ~(bits >> 1U));
  }
  template <Whole T>
  void read(T& number) {
    number = static_cast<T>(take<Amount>());
  }
  void read(Duration& length) { length = Duration(take<Duration::rep>()); }
  void read(Time& time) { time = Time(take<Duration>()); }
  void read(std::string_view& text) { text = take_bytes(take<std::size_t>()); }
  template <Record T>
  void read(T& record) {
    std::apply([&](auto&... field) { (read(field), ...); }, T::fields(record));
  }
  template <typename T>
  void read(std::optional<T>& value) {
    if (take<bool>()) value = take<T>();
  }
  template <typename T>
  void read(std::vector<T>& values) {
    for (auto left = take<std::size_t>(); left > 0; --left) values.push_back(take<T>());
  }

  std::string_view rest_;
};

}  // namespace rota::chronicle
