#include "replay/reports/window_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/text.h"
#include "replay/reports/report_parts.h"

namespace rota::audit {

WindowRequest::WindowRequest(Parameters& given) : from_(given.time("from")), to_(given.time("to")), now_(given.now()) {
  check_order(from_, to_);
}

ReportParameter WindowRequest::from_parameter() {
  return {"from", "TIME", "The start: a time or a duration ago; by default the log's"};
}

ReportParameter WindowRequest::to_parameter() {
  return {"to", "TIME", "The end, inclusive; by default now if a daemon has the log, else its last event"};
}

Window WindowRequest::in(const LogReader& log, const std::optional<Point>& at) const {
  const LogInfo& info = log.info();
  Window window{.last = at ? log.resolve(*at) : info.last_seq, .known_until = info.last_time.value_or(now_)};
  if (!at) {
    if (log.has_writer()) window.known_until = std::max(window.known_until, now_);
  } else if (const Time* time = std::get_if<Time>(&*at)) {
    window.known_until = log.has_writer() ? *time : std::min(*time, window.known_until);
  } else {
    window.known_until = window.last == info.base_seq ? info.first_time.value_or(now_)
                                                      : log.frames_from(window.last).next().value().time;
  }
  window.to = at ? *earliest(to_, window.known_until) : to_.value_or(window.known_until);
  window.from = from_.value_or(*earliest(info.first_time, window.to));
  window.to = std::max(window.from, window.to);
  // Searching a bucket for its start would be slow.
  window.before = window.from > info.first_time ? log.last_seq_before(window.from) : info.base_seq;
  return window;
}

std::optional<std::size_t> count_in(Parameters& given, std::string_view name, std::size_t least, std::size_t most) {
  const std::optional<std::string> text = given.text(name);
  if (!text) return std::nullopt;
  const std::optional<std::size_t> count = parse_integer<std::size_t>(*text);
  if (!count || *count < least || *count > most) {
    Parameters::refuse(name, fmt::format("a number from {} to {}", least, most), *text);
  }
  return count;
}

}  // namespace rota::audit
