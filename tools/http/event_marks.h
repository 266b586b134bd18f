#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string_view>

#include "engine/model/ids.h"

namespace rota {

// A record's id is the number of records before it in the log. A mark saves counting them from the start.
struct EventMark {
  Seq seq = 0;           // The end of a frame.
  std::uint64_t id = 0;  // Of the next record.
  bool operator==(const EventMark&) const = default;
};

using EventMarks = std::deque<EventMark>;

// The file is a cache: one that is missing, damaged or another log's gives no marks, and a failed write is ignored.
EventMarks load_event_marks(const std::filesystem::path& file, std::string_view log_id);
void save_event_marks(const std::filesystem::path& file, std::string_view log_id, const EventMarks& marks);

}  // namespace rota
