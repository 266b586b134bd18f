#include "tools/http/event_tally.h"

#include "engine/projector/apply.h"
#include "replay/views/event_records.h"
#include "tools/http/call.h"

namespace rota {
namespace {

constexpr std::uint64_t kRecordsBetweenMarks = 5000;

}  // namespace

void EventTally::add(const State& before, Seq seq, const Event& event) {
  derive_records(before, event, [&](const EventRecord& record) {
    ++next_id;
    if (keeps_records) records.push_back({seq, record_json(record, before.time)});
  });
}

void EventTally::end_frame(Seq seq) {
  if (marks.size() >= 2 && marks.back().id - marks[marks.size() - 2].id < kRecordsBetweenMarks) marks.pop_back();
  marks.push_back({seq, next_id});
  trim();
}

void EventTally::trim() {
  while (records.size() > capacity) records.pop_front();
  while (marks.size() > 1 && marks[1].id + capacity <= next_id) marks.pop_front();
}

void tally_from_log(EventTally& tally, const LogReader& log, Seq until, const std::stop_token& stop) {
  const EventMark start = tally.marks.back();
  tally.next_id = start.id;
  if (start.seq >= until) return;
  State state = log.state_before(start.seq + 1);
  FrameStream frames = log.frames_from(start.seq + 1);
  while (state.seq < until) {
    if (stop.stop_requested()) throw HttpError(503, "Rota is stopping");
    const std::optional<Frame> frame = frames.next();
    if (!frame) break;
    begin_frame(state, frame->first_seq, frame->time);
    for (const Event& event : frame->events) {
      tally.add(state, state.seq + 1, event);
      apply(state, event);
    }
    end_frame(state, frame->pod_watch_version);
    tally.end_frame(state.seq);
  }
}

}  // namespace rota
