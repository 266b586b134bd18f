#include "replay/audit/log_progress.h"

#include <algorithm>

#include "storage/errors.h"

namespace rota::audit {

void LogProgress::reach(Seq seq) {
  if (!used_) {
    try {
      used_ = used_numbers(log_);
    } catch (const StorageError&) {
      // The pass itself reports that, if it gets so far.
      used_ = std::vector{UsedNumbers{after_, last_}};
    }
  }
  output_->progress(events_up_to(seq), events_up_to(std::max(seq, last_)));
}

Seq LogProgress::events_up_to(Seq seq) const {
  Seq events = 0;
  for (const UsedNumbers& run : *used_) {
    const Seq from = std::max(run.after, after_);
    events += std::max(std::min(run.last, seq), from) - from;
  }
  return events;
}

}  // namespace rota::audit
