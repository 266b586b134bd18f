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

// The columns of a terminal that printable text takes: two for a wide character, and none for a combining one.
std::size_t width_of(std::string_view text);

// `line`, broken between words so as to keep within `width`, unless that is 0. Each further line starts with `indent`,
// or with as much of it as leaves room for its first word.
std::string wrap_words(std::string_view line, std::size_t width, std::string_view indent);

// Keeps the few names that come closest to one that was not found.
class NearMatches {
 public:
  explicit NearMatches(std::string_view wanted) : wanted_(lower_case(wanted)) {}

  void offer(std::string_view name) { offer(name, name); }
  // Lists `shown` if `name` is near.
  void offer(std::string_view name, std::string_view shown);
  // "; near matches: a, b", or nothing.
  std::string clause() const;
  // The closest, or nothing.
  std::string best() const { return best_.empty() ? "" : best_.front().second; }

 private:
  std::string wanted_;
  std::vector<std::pair<std::size_t, std::string>> best_;  // With their distances, closest first.
};

// "; did you mean 'PREFIXname'?" for the one of `known` that is closest to a mistyped word, or nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known, std::string_view prefix = "");

}  // namespace rota::audit
