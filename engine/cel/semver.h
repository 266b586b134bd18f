#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rota::cel {

// A version as semver.org 2.0.0 defines it. Its build metadata plays no part in comparing, and is not kept.
struct Semver {
  // Unset if the text is no version.
  static std::optional<Semver> parse(std::string_view text);

  bool operator==(const Semver&) const = default;
  std::strong_ordering operator<=>(const Semver& other) const;

  std::uint64_t major = 0;
  std::uint64_t minor = 0;
  std::uint64_t patch = 0;
  std::string prerelease;
};

}  // namespace rota::cel
