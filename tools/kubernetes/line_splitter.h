#pragma once

#include <string>
#include <string_view>

#include "engine/model/check.h"

namespace rota {

// Finds the whole lines in a stream that arrives in arbitrary pieces.
class LineSplitter {
 public:
  // Far more than the largest object that an API server stores.
  static constexpr std::size_t kLongestLine = std::size_t{64} << 20U;

  // Calls `take(std::string_view)` for each line that this piece completes, unless it is empty. Throws InputError for
  // a line that is too long.
  template <typename Take>
  void feed(std::string_view piece, Take&& take) {
    for (std::size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      const std::string_view line = begun_.empty() ? piece.substr(0, end) : begun_.append(piece.substr(0, end));
      if (!line.empty()) take(line);
      begun_.clear();
      piece.remove_prefix(end + 1);
    }
    if (begun_.append(piece).size() > kLongestLine) throw InputError("a line is longer than 64 MiB");
  }

 private:
  std::string begun_;
};

}  // namespace rota
