#pragma once

#include <cstdint>
#include <deque>
#include <stop_token>
#include <string>

#include "replay/log/log_reader.h"
#include "tools/http/event_marks.h"

namespace rota {

// Numbers the event records of a stretch of the log, and keeps the newest if it is told to.
struct EventTally {
  struct Record {
    Seq seq = 0;  // Of the event that it comes from.
    std::string json;
  };

  void add(const State& before, Seq seq, const Event& event);
  void end_frame(Seq seq);
  // Drops the records and marks that `capacity` has no use for.
  void trim();
  std::uint64_t lowest_id() const { return next_id - records.size(); }

  std::uint64_t capacity = 0;
  bool keeps_records = false;
  std::uint64_t next_id = 0;
  std::deque<Record> records;
  EventMarks marks;  // Sparse and in order. The last is at the newest frame.
};

// Carries `tally`, which has a mark, on from its last mark to the frame that ends at `until`.
// Throws HttpError if it is stopped.
void tally_from_log(EventTally& tally, const LogReader& log, Seq until, const std::stop_token& stop);

}  // namespace rota
