#include "engine/cel/semver.h"

#include <re2/re2.h>

#include <tuple>

namespace rota::cel {
namespace {

std::string_view take_identifier(std::string_view& text) {
  const std::string_view identifier = text.substr(0, text.find('.'));
  text.remove_prefix(std::min(identifier.size() + 1, text.size()));
  return identifier;
}

// Numbers come first, and have no leading zeros, so the longer is the greater.
std::tuple<bool, std::size_t, std::string_view> rank_of(std::string_view identifier) {
  const bool is_word = identifier.find_first_not_of("0123456789") != std::string_view::npos;
  return {is_word, is_word ? 0 : identifier.size(), identifier};
}

}  // namespace

std::optional<Semver> Semver::parse(std::string_view text) {
  static const RE2 kForm = [] {
    const std::string number = "(0|[1-9][0-9]*)";
    const std::string identifier = "(?:0|[1-9][0-9]*|[0-9]*[A-Za-z-][0-9A-Za-z-]*)";
    return RE2(number + "\\." + number + "\\." + number + "(?:-(" + identifier + "(?:\\." + identifier + ")*))?" +
               R"((?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?)");
  }();
  Semver version;
  if (!RE2::FullMatch(text, kForm, &version.major, &version.minor, &version.patch, &version.prerelease)) {
    return std::nullopt;
  }
  return version;
}

std::strong_ordering Semver::operator<=>(const Semver& other) const {
  const auto core = [](const Semver& each) {
    return std::tuple(each.major, each.minor, each.patch, each.prerelease.empty());
  };
  std::strong_ordering order = core(*this) <=> core(other);
  std::string_view own = prerelease;
  std::string_view others = other.prerelease;
  while (std::is_eq(order) && !own.empty() && !others.empty()) {
    order = rank_of(take_identifier(own)) <=> rank_of(take_identifier(others));
  }
  return std::is_eq(order) ? own.size() <=> others.size() : order;
}

}  // namespace rota::cel
