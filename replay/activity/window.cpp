#include "replay/activity/window.h"

#include <algorithm>

#include "replay/audit/log_progress.h"

namespace rota::audit {

Steps::Steps(const Window& window, std::size_t wanted)
    : from_(window.from),
      length_(window.to - window.from),
      count_(std::clamp<Duration::rep>(length_.count(), 1, static_cast<Duration::rep>(wanted))) {}

Time Steps::start(std::size_t step) const { return from_ + length_ * static_cast<Duration::rep>(step) / count_; }

std::size_t Steps::index_of(Time time) const {
  if (time < from_) return 0;
  if (time >= from_ + length_) return size() - 1;
  return static_cast<std::size_t>((((time - from_).count() + 1) * count_ - 1) / length_.count());
}

chronicle::Progress progress_to(Output& output, const LogReader& log, Seq last) {
  return
      [progress = LogProgress(log.view(), log.info().base_seq, last, output)](Seq seq) mutable { progress.reach(seq); };
}

}  // namespace rota::audit
