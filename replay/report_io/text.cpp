#include "replay/report_io/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <clocale>
#include <cwchar>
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

// Levenshtein's, with a swap of neighbours as one edit, or anything above `limit` if it is that far.
std::size_t edit_distance(std::string_view first, std::string_view second, std::size_t limit) {
  if (first.size() > second.size() + limit || second.size() > first.size() + limit) return limit + 1;
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  std::vector<std::size_t> before_last = row;
  for (std::size_t down = 0; down < first.size(); ++down) {
    before_last.swap(last);
    last.swap(row);
    row[0] = down + 1;
    for (std::size_t across = 0; across < second.size(); ++across) {
      const std::size_t replaced = last[across] + (first[down] == second[across] ? 0 : 1);
      const bool is_swap =
          down > 0 && across > 0 && first[down] == second[across - 1] && first[down - 1] == second[across];
      const std::size_t swapped = is_swap ? before_last[across - 1] + 1 : replaced;
      row[across + 1] = std::min({replaced, swapped, last[across + 1] + 1, row[across] + 1});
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

std::size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  // Only this thread's, and only for now: the process keeps the locale "C".
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(kUnicode);
  std::size_t width = 0;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const int columns = wcwidth(static_cast<wchar_t>(utf::utf_traits<char>::decode(next, end)));
    width += columns < 0 ? 1 : static_cast<std::size_t>(columns);
  }
  uselocale(before);
  return width;
}

std::string wrap_words(std::string_view line, std::size_t width, std::string_view indent) {
  if (width == 0) return std::string(line);
  std::string wrapped;
  std::size_t used = 0;
  while (!line.empty()) {
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    const std::string_view word = line.substr(start, line.find(' ', start) - start);
    const std::size_t length = width_of(word);
    std::string_view gap = line.substr(0, start);
    if (used > 0 && used + gap.size() + length > width) {
      wrapped += '\n';
      gap = indent.substr(0, width - std::min(width, length));
      used = 0;
    }
    wrapped.append(gap).append(word);
    used += gap.size() + length;
    line.remove_prefix(start + word.size());
  }
  return wrapped;
}

void NearMatches::offer(std::string_view name, std::string_view shown) {
  const std::string lowered = lower_case(name);
  const std::size_t limit = std::min(1 + wanted_.size() / 4, kMostEdits);
  // A name that only holds the wanted text ranks after every misspelling.
  const std::size_t distance = std::min(edit_distance(wanted_, lowered, limit), limit + 1);
  if (distance > limit && lowered.find(wanted_) == std::string::npos) return;
  std::pair<std::size_t, std::string> match(distance, shown);
  if (const auto known = std::ranges::find(best_, match.second, &decltype(match)::second); known != best_.end()) {
    if (*known <= match) return;
    best_.erase(known);
  }
  const auto place = std::ranges::lower_bound(best_, match);
  best_.insert(place, std::move(match));
  if (best_.size() > kMostMatches) best_.pop_back();
}

std::string NearMatches::clause() const {
  std::string text;
  for (const auto& [distance, name] : best_) text += (text.empty() ? "; near matches: " : ", ") + printable(name);
  return text;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known, std::string_view prefix) {
  NearMatches near(typed);
  for (const std::string& name : known) near.offer(name);
  std::string best(near.best());
  if (best.empty()) {
    // Such as "sort-by" for "sort".
    const auto start = std::ranges::find_if(known, [&](const std::string& name) { return typed.starts_with(name); });
    if (start != known.end()) best = *start;
  }
  return typed.empty() || best.empty() ? "" : fmt::format("; did you mean '{}{}'?", prefix, best);
}

}  // namespace rota::audit
