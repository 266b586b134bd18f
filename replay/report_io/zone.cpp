#include "replay/report_io/zone.h"

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "engine/objects/text.h"

namespace rota {

std::string Zone::format(Time time) const {
  if (offsets_.empty()) return format_time(time);
  const auto later = offsets_.upper_bound(std::chrono::floor<std::chrono::seconds>(time));
  const Offset offset = (later == offsets_.begin() ? later : std::prev(later))->second;
  std::string text = format_time(time + offset);
  if (offset == Offset::zero()) return text;
  text.back() = offset < Offset::zero() ? '-' : '+';
  const auto minutes = std::abs(offset.count());
  return text + fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
}

std::string Zone::in_text(std::string_view sentence) const {
  if (offsets_.empty()) return std::string(sentence);
  constexpr std::size_t kLength = std::string_view("2026-01-05T10:00:03.120Z").size();
  std::string text;
  for (const std::string_view word : split(sentence, ' ')) {
    const bool may_be_time = word.size() >= kLength && word[kLength - 1] == 'Z';
    if (const std::optional<Time> time = may_be_time ? parse_time(word.substr(0, kLength)) : std::nullopt) {
      text.append(format(*time)).append(word.substr(kLength));
    } else {
      text += word;
    }
    text += ' ';
  }
  text.pop_back();
  return text;
}

std::string Zone::encoded() const {
  std::string text;
  for (const auto& [from, offset] : offsets_) {
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", from.time_since_epoch().count(), offset.count());
  }
  return text;
}

std::optional<Zone> Zone::decode(std::string_view text) {
  constexpr int kMinutesPerDay = 24 * 60;
  Zone zone;
  if (text.empty()) return zone;
  for (const std::string_view entry : split(text, ',')) {
    const std::vector<std::string_view> parts = split(entry, ':');
    const auto seconds = parse_integer<std::int64_t>(parts.front());
    const auto minutes = parse_integer<std::int16_t>(parts.back());
    if (parts.size() != 2 || !seconds || !minutes || std::abs(*minutes) >= kMinutesPerDay) return std::nullopt;
    zone.set(std::chrono::sys_seconds(std::chrono::seconds(*seconds)), Offset(*minutes));
  }
  return zone;
}

}  // namespace rota
