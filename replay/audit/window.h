#pragma once

#include <cstddef>
#include <optional>

#include "replay/audit/output.h"
#include "replay/audit/parameters.h"
#include "replay/log/chronicle.h"

// What the reports on a span of the chronicle share.

namespace rota::audit {

// Both its ends belong to it.
struct Window {
  Time from;
  Time to;
  Seq last = 0;      // Nothing after this frame is shown.
  Time known_until;  // That frame's time, or a later one up to which nothing more has happened.
  Seq before = 0;    // The last event before `from`, or the base.
};

class WindowRequest {
 public:
  // It reads `from` and `to`.
  explicit WindowRequest(Parameters& given);
  static ReportParameter from_parameter();
  static ReportParameter to_parameter();

  // By default the whole log, up to `at` if that is given, or else up to now if a daemon has the log.
  Window in(const LogReader& log, const std::optional<Point>& at) const;

 private:
  std::optional<Time> from_;
  std::optional<Time> to_;
  Time now_;
};

// A window in nearly equal parts, none shorter than a millisecond. The last has the window's end too.
class Steps {
 public:
  static constexpr std::size_t kMost = 2000;

  Steps(const Window& window, std::size_t wanted);

  std::size_t size() const { return static_cast<std::size_t>(count_); }
  Time start(std::size_t step) const;
  Time end(std::size_t step) const { return start(step + 1); }
  // A time outside the window gives the first or the last.
  std::size_t index_of(Time time) const;

 private:
  Time from_;
  Duration length_;
  Duration::rep count_;
};

// Throws BadParameter unless it is from `least` to `most`.
std::optional<std::size_t> count_in(Parameters& given, std::string_view name, std::size_t least, std::size_t most);

// Tells `output`, which must outlive it, of a fold up to `last`.
chronicle::Progress progress_to(Output& output, const LogReader& log, Seq last);

}  // namespace rota::audit
