#pragma once

#include <string>
#include <vector>

#include "engine/model/ids.h"
#include "replay/log/log_writer.h"
#include "storage/log_view.h"

// With a replica, a term that follows a gap leaps over all the numbers that the term before may have used.

namespace rota {

inline constexpr Seq kTermStride = Seq{1} << 32U;

// Above the `last_start` of such a term, or 0, and far above the highest number that is known to have been used.
Seq next_term_start(Seq last_start, Seq highest);

// Commits a Gap with the number `seq`, and applies it to `state`, which is the log's fold. If the log is known to lack
// nothing up to a time after its last event, an Away follows that says so. Returns their frame.
Frame record_gap(LogWriter& log, State& state, Seq seq, Time time, std::string cause, Time whole_until = {});

// The numbers above `after`, up to `last`.
struct UsedNumbers {
  Seq after = 0;
  Seq last = 0;
};

// What lies between the log's leaps, the newest first. It reads a frame for each leap.
std::vector<UsedNumbers> used_numbers(const LogView& log);

// The sequence number that the newest `share` of the log's events follow. The numbers of those leaps count for nothing.
Seq seq_before_last_share(const LogView& log, double share);

}  // namespace rota
