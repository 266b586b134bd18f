#include "replay/verify/noted_head.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/model/check.h"
#include "storage/frame_cursor.h"

namespace rota {

std::string format_head(const Link& link) { return fmt::format("{}:{}", link.seq, to_hex(link.hash)); }

NotedHead parse_head(std::string_view text) {
  NotedHead noted;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), noted.seq);
  const std::string_view rest(stop, text.end());
  const auto is_digit = [](unsigned char digit) { return std::isxdigit(digit) != 0; };
  if (error != std::errc() || !rest.starts_with(':') || rest.size() != 1 + 2 * sizeof(Hash) ||
      !std::ranges::all_of(rest.substr(1), is_digit)) {
    throw InputError(fmt::format("'{}' is not SEQ:HASH, as 'rota verify' prints a head", text));
  }
  for (const unsigned char digit : rest.substr(1)) noted.hash += static_cast<char>(std::tolower(digit));
  return noted;
}

void require_head(const LogView& view, const NotedHead& noted) {
  const std::string root = view.name();
  if (noted.seq < view.base.seq) {
    throw InputError(
        fmt::format("retention has dropped sequence number {} from {}, which starts after {}: verify the "
                    "archive or replica with this head, and then the log with that one's",
                    noted.seq, root, view.base.seq));
  }
  if (noted.seq > view.head.seq) {
    throw InputError(fmt::format("the log in {} ends at sequence number {}, before the noted head {}", root,
                                 view.head.seq, noted.seq));
  }
  const Link link = link_at(view, noted.seq);
  if (link.seq != noted.seq || to_hex(link.hash) != noted.hash) {
    throw InputError(fmt::format("the history in {} up to sequence number {} is not the one that was noted: it has {}",
                                 root, noted.seq, format_head(link)));
  }
}

}  // namespace rota
