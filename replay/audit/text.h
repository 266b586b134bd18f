#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/objects/text.h"

namespace rota::audit {

// `text` with whatever could steer a terminal or reorder a line written as an escape, such as \x1b or \u202e.
std::string printable(std::string_view text);

// Keeps the few names that come closest to one that was not found.
class NearMatches {
 public:
  explicit NearMatches(std::string_view wanted) : wanted_(lower_case(wanted)) {}

  void offer(std::string_view name);
  // "; near matches: a, b", or nothing.
  std::string clause() const;

 private:
  std::string wanted_;
  std::vector<std::pair<std::size_t, std::string>> best_;  // With their distances, closest first.
};

}  // namespace rota::audit
