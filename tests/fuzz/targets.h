#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/check.h"

namespace rota::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  // Whether the parser accepted the input. Any exception is a finding.
  bool (*check)(std::string_view input);
  // It finds its files from the project's root.
  Seeds (*seeds)();
};

std::vector<Target> scalar_targets();
std::vector<Target> document_targets();
std::vector<Target> log_targets();
std::vector<Target> selector_targets();

inline std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& some : {scalar_targets(), document_targets(), log_targets(), selector_targets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

// Its exception is none of Rota's, so nothing takes it for a refusal.
inline void require(bool holds, std::string_view property) {
  if (!holds) throw std::domain_error("it does not hold that " + std::string(property));
}

// Unset if the parser refuses its input in the proper way.
template <typename Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const InputError& error) {
    require(*error.what() != '\0', "a refusal gives its cause");
    return std::nullopt;
  }
}

}  // namespace rota::fuzz
