#pragma once

#include <cstddef>

#include "replay/log/chronicle.h"
#include "replay/report_io/output.h"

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

// Tells `output`, which must outlive it, of a fold up to `last`.
chronicle::Progress progress_to(Output& output, const LogReader& log, Seq last);

}  // namespace rota::audit
