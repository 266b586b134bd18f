#include "replay/audit/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <numeric>

namespace rota::audit {
namespace {

namespace utf = boost::nowide::utf;

constexpr std::size_t kMostMatches = 5;
constexpr std::size_t kMostEdits = 4;

bool is_control(utf::code_point character) { return character < 0x20 || (character >= 0x7F && character < 0xA0); }

// The marks of writing direction, and the line and paragraph separators.
bool reorders_text(utf::code_point character) {
  return character == 0x61C || character == 0x200E || character == 0x200F ||
         (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

// Levenshtein's, or anything above `limit` if it is that far.
std::size_t edit_distance(std::string_view first, std::string_view second, std::size_t limit) {
  if (first.size() > second.size() + limit || second.size() > first.size() + limit) return limit + 1;
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const std::size_t replaced = diagonal + (letter == second[index - 1] ? 0 : 1);
      diagonal = std::exchange(row[index], std::min({replaced, row[index] + 1, row[index - 1] + 1}));
    }
    if (std::ranges::min(row) > limit) return limit + 1;
  }
  return row.back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* const first = next;
    const utf::code_point character = utf::utf_traits<char>::decode(next, end);
    if (character == utf::illegal || character == utf::incomplete) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(*first));
      next = first + 1;
    } else if (is_control(character)) {
      shown += fmt::format("\\x{:02x}", character);
    } else if (reorders_text(character)) {
      shown += fmt::format("\\u{:04x}", character);
    } else {
      shown.append(first, next);
    }
  }
  return shown;
}

void NearMatches::offer(std::string_view name) {
  const std::string lowered = lower_case(name);
  const std::size_t limit = std::min(1 + wanted_.size() / 4, kMostEdits);
  // A name that only holds the wanted text ranks after every misspelling.
  const std::size_t distance = std::min(edit_distance(wanted_, lowered, limit), limit + 1);
  if (distance > limit && lowered.find(wanted_) == std::string::npos) return;
  std::pair<std::size_t, std::string> match(distance, name);
  const auto place = std::ranges::lower_bound(best_, match);
  if (place != best_.end() && *place == match) return;
  best_.insert(place, std::move(match));
  if (best_.size() > kMostMatches) best_.pop_back();
}

std::string NearMatches::clause() const {
  std::string text;
  for (const auto& [distance, name] : best_) text += (text.empty() ? "; near matches: " : ", ") + printable(name);
  return text;
}

}  // namespace rota::audit
