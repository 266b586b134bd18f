#include "replay/log/terms.h"

#include <algorithm>

#include "engine/projector/apply.h"
#include "storage/frame_cursor.h"

namespace rota {

// Every leap ends at a multiple of the stride.
std::vector<UsedNumbers> used_numbers(const LogView& log) {
  std::vector<UsedNumbers> runs;
  for (Seq last = log.head.seq; last > log.base.seq;) {
    const Seq start = last / kTermStride * kTermStride;
    if (start <= log.base.seq) {
      runs.push_back({log.base.seq, last});
      break;
    }
    FrameCursor cursor(log, start);
    const StoredFrame& frame = *cursor.next();
    runs.push_back({frame.first_seq - 1, last});
    last = frame.previous_seq;
  }
  return runs;
}

Seq next_term_start(Seq last_start, Seq highest) {
  return (std::max(last_start, highest + kTermStride / 2) / kTermStride + 1) * kTermStride;
}

Frame record_gap(LogWriter& log, State& state, Seq seq, Time time, std::string cause, Time whole_until) {
  Frame frame{.first_seq = seq, .time = time, .pod_watch_version = state.pod_watch_version};
  frame.events.emplace_back(Gap{std::move(cause)});
  if (state.seq > 0 && whole_until > state.time) frame.events.emplace_back(Away{whole_until});
  apply(state, frame);
  log.commit(frame);
  return frame;
}

Seq seq_before_last_share(const LogView& log, double share) {
  const std::vector<UsedNumbers> runs = used_numbers(log);
  Seq events = 0;
  for (const UsedNumbers& run : runs) events += run.last - run.after;
  auto left = static_cast<Seq>(static_cast<double>(events) * share);
  for (const UsedNumbers& run : runs) {
    if (left < run.last - run.after) return run.last - left;
    left -= run.last - run.after;
  }
  return log.base.seq;
}

}  // namespace rota
