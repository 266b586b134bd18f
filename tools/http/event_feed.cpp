#include "tools/http/event_feed.h"

#include <algorithm>

#include "engine/objects/json_writer.h"

namespace rota {
namespace {

// Far more than an event has on average. Skipping this many for each event that cannot be counted reuses no id.
constexpr std::uint64_t kIdsForLostEvent = 16;

// Those from which the log can be replayed; at least one.
EventMarks usable_marks(EventMarks marks, Seq base, Seq until) {
  std::erase_if(marks, [&](const EventMark& mark) { return mark.seq > until; });
  const EventMark newest = marks.empty() ? EventMark() : marks.back();
  std::erase_if(marks, [&](const EventMark& mark) { return mark.seq < base; });
  if (marks.empty()) marks.push_back({base, newest.id + (base - newest.seq) * kIdsForLostEvent});
  return marks;
}

}  // namespace

void EventFeed::before_event(const State& state, Seq seq, const Event& event) {
  const std::lock_guard lock(mutex_);
  note_start(state, seq - 1);
  live_.add(state, seq, event);
}

void EventFeed::after_frame(const State& state) {
  const std::lock_guard lock(mutex_);
  note_config(state);
  live_.end_frame(state.seq);
}

void EventFeed::note_start(const State& state, Seq seq) {
  if (start_) return;
  start_ = seq;
  live_.marks.push_back({seq, 0});
  live_.capacity = event_settings_of(*state.config).capacity;
}

void EventFeed::note_config(const State& state) {
  if (config_.identity() == state.config.identity()) return;
  config_ = state.config;
  live_.capacity = event_settings_of(*config_).capacity;
}

void EventFeed::count(const LogSource& source) {
  const std::lock_guard one_at_a_time(replay_mutex_);
  if (counted_) return;
  EventTally past;
  const Seq start = source.look([&](const State& state) {
    const std::lock_guard lock(mutex_);
    note_start(state, state.seq);
    past.capacity = live_.capacity;
    return *start_;
  });
  const LogReader log = source.reader();
  past.marks = usable_marks(load_event_marks(marks_file_, log.info().id), log.info().base_seq, start);
  tally_from_log(past, log, start, source.stop);

  const std::lock_guard lock(mutex_);
  for (const EventMark& mark : live_.marks) {
    if (mark.seq > past.marks.back().seq) past.marks.push_back({mark.seq, mark.id + past.next_id});
  }
  live_.marks = std::move(past.marks);
  live_.next_id += past.next_id;
  live_.trim();
  counted_ = true;
}

void EventFeed::fill(const LogSource& source) {
  if (filled_) return;
  count(source);
  const std::lock_guard one_at_a_time(replay_mutex_);
  if (filled_) return;
  EventTally past{.keeps_records = true};
  const EventMark cut = source.look([&](const State& state) {
    const std::lock_guard lock(mutex_);
    live_.keeps_records = true;
    live_.records.clear();
    past.capacity = live_.capacity;
    past.marks = live_.marks;
    return EventMark{state.seq, live_.next_id};
  });
  const LogReader log = source.reader();
  past.marks = usable_marks(std::move(past.marks), log.info().base_seq, cut.seq);
  past.marks.resize(1);
  tally_from_log(past, log, cut.seq, source.stop);

  const std::lock_guard lock(mutex_);
  if (live_.lowest_id() == cut.id) {
    live_.records.insert(live_.records.begin(), std::move_iterator(past.records.begin()),
                         std::move_iterator(past.records.end()));
  }
  live_.trim();
  filled_ = true;
}

void EventFeed::save_marks(std::string_view log_id) {
  std::unique_lock lock(mutex_);
  if (!counted_ || live_.marks.back() == saved_) return;
  const EventMarks marks = live_.marks;
  saved_ = marks.back();
  lock.unlock();
  save_event_marks(marks_file_, log_id, marks);
}

std::string EventFeed::batch_json(std::string_view log_id, std::uint64_t start, std::uint64_t count, Seq until) const {
  const std::lock_guard lock(mutex_);
  const auto& records = live_.records;
  const std::uint64_t lowest = live_.lowest_id();
  const std::uint64_t end =
      lowest + (std::ranges::upper_bound(records, until, {}, &EventTally::Record::seq) - records.begin());
  return json_object([&](JsonWriter& json) {
    json.field("InstanceUUID", log_id).field("LowestID", lowest);
    json.field("HighestID", end > lowest ? end - 1 : lowest).key("EventRecords");
    if (start < lowest || start >= end) {
      json.null();
    } else {
      json.begin_array();
      for (std::uint64_t id = start; id < end && id - start < count; ++id) json.raw(records[id - lowest].json);
      json.end_array();
    }
  });
}

std::uint64_t EventFeed::id_before(std::uint64_t count) const {
  const std::lock_guard lock(mutex_);
  return live_.next_id - std::min<std::uint64_t>(count, live_.records.size());
}

std::optional<std::string> EventFeed::lines_from(std::uint64_t& next, std::size_t bytes) const {
  const std::lock_guard lock(mutex_);
  if (next < live_.lowest_id()) return std::nullopt;
  std::string lines;
  for (; next < live_.next_id && lines.size() < bytes; ++next) {
    lines.append(live_.records[next - live_.lowest_id()].json).push_back('\n');
  }
  return lines;
}

}  // namespace rota
