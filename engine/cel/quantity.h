#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rota::cel {

// A Kubernetes quantity of any size. As in Kubernetes, it is rounded away from zero to nine decimals, and one with a
// binary suffix is held to the range of 64 bits.
class Quantity {
 public:
  // Unset if the text is no quantity.
  static std::optional<Quantity> parse(std::string_view text);

  // In units of 10^-decimals, rounded away from zero and held to the range of 64 bits.
  std::int64_t rounded(int decimals = 0) const;

  bool operator==(const Quantity&) const = default;
  std::strong_ordering operator<=>(const Quantity& other) const;

 private:
  void multiply(std::uint64_t factor);
  void trim();
  void round_to(int decimals);

  // The value is sign * 0.DIGITS * 10^point. The digits neither start nor end with a zero.
  int sign_ = 0;
  std::int64_t point_ = 0;
  std::string digits_;
};

}  // namespace rota::cel
