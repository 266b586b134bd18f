#include "replay/log/log_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "replay/log/fold.h"
#include "replay/log/indexer.h"
#include "replay/log/shelf.h"
#include "storage/frame_cursor.h"
#include "storage/log_files.h"

namespace rota {
namespace {

// The frames that hold any sequence number from `first` to `last`.
struct Span {
  Seq first = 0;
  Seq last = 0;
};

constexpr Seq kEndless = std::numeric_limits<Seq>::max();

struct Mentions {
  Seq after = 0;  // Where the segment starts.
  std::vector<Seq> frames;
};

// The frames that the index names for the key, and all that no good segment covers. Only segments that reach into the
// `wanted` span are asked.
std::vector<Span> spans_of(const LogView& view, std::uint32_t key, Span wanted) {
  std::vector<Seq> ends = within(view, list_index_segments(view));
  if (const auto last = std::ranges::lower_bound(ends, wanted.last); last != ends.end())
    ends.erase(last + 1, ends.end());
  ends.erase(ends.begin(), std::ranges::lower_bound(ends, wanted.first));
  auto segments = read_each(view, ends, [&view, key](Seq end) {
    const IndexSegment segment(view, end);
    return Mentions{segment.after(), segment.find(key)};
  });
  std::vector<Span> spans;
  Seq covered = std::max(view.base.seq + 1, wanted.first) - 1;
  for (std::size_t index = 0; index < ends.size(); ++index) {
    try {
      const Mentions found = segments[index].get();
      if (found.after > covered) spans.push_back({covered + 1, found.after});
      for (const Seq seq : found.frames) {
        if (seq > covered) spans.push_back({seq, seq});
      }
      covered = ends[index];
    } catch (const DamagedLog&) {
      break;
    } catch (const StorageError& error) {
      warn_of_bad_segment(view, ends[index], error);
    }
  }
  spans.push_back({covered + 1, kEndless});
  return spans;
}

std::optional<Time> first_time_of(const LogView& view) {
  if (view.base.seq > 0) return time_of(view.base);
  if (view.head.seq == 0) return std::nullopt;
  try {
    return time_of(link_at(view, 1));
  } catch (const DamagedLog&) {
    // Whoever reads that frame is told. The rest of the log may still be of use.
    return time_of(view.head);
  }
}

LogInfo describe(const LogView& view, std::optional<Time> first_time) {
  return {.id = view.id,
          .format = view.format,
          .base_seq = view.base.seq,
          .base_hash = to_hex(view.base.hash),
          .last_seq = view.head.seq,
          .head_hash = to_hex(view.head.hash),
          .first_time = first_time ? first_time : first_time_of(view),
          .last_time = view.head.seq > 0 ? std::optional(time_of(view.head)) : std::nullopt};
}

}  // namespace

void fail_outside(const LogInfo& info, const Point& point) {
  if (info.last_seq == 0) throw PointOutsideLog(format_point(point) + " is outside the log, which is empty");
  throw PointOutsideLog(fmt::format("{} is outside the log, which holds sequence numbers {} to {}, from {} to {}",
                                    format_point(point), std::max<Seq>(info.base_seq, 1), info.last_seq,
                                    format_time(*info.first_time), format_time(*info.last_time)));
}

class FrameStream::Source {
 public:
  // The frames of `earlier`, if it is given, come first.
  Source(const LogView& view, std::vector<Span> spans, std::optional<FrameStream> earlier)
      : cursor_(view, 0), spans_(std::move(spans)), earlier_(earlier ? std::move(earlier->source_) : nullptr) {}

  const StoredFrame* next() {
    if (earlier_) {
      if (const StoredFrame* stored = earlier_->next()) return stored;
      earlier_.reset();
    }
    while (spans_[current_].last <= passed_.seq) ++current_;
    cursor_.skip_to(spans_[current_].first);
    const StoredFrame* stored = cursor_.next();
    if (stored != nullptr) passed_ = stored->end;
    return stored;
  }

  // Where the last frame came from.
  const LogView& view() const { return earlier_ ? earlier_->view() : cursor_.view(); }
  const Link& link() const { return earlier_ ? earlier_->link() : passed_; }

 private:
  FrameCursor cursor_;
  std::vector<Span> spans_;  // In order. The last is endless.
  std::unique_ptr<Source> earlier_;
  std::size_t current_ = 0;
  Link passed_;
};

FrameStream::FrameStream(std::unique_ptr<Source> source) : source_(std::move(source)) {}
FrameStream::FrameStream(FrameStream&&) noexcept = default;
FrameStream& FrameStream::operator=(FrameStream&&) noexcept = default;
FrameStream::~FrameStream() = default;

std::optional<Frame> FrameStream::next() {
  const StoredFrame* const stored = source_->next();
  return stored != nullptr ? std::optional(decode_stored(source_->view(), *stored)) : std::nullopt;
}

const Link& FrameStream::link() const { return source_->link(); }

LogReader::LogReader(const std::filesystem::path& directory)
    : LogReader(std::make_shared<const LogView>(LogView::open(DataDirectory(directory)))) {}

LogReader::LogReader(std::shared_ptr<const LogView> view, std::optional<Time> first_time,
                     std::shared_ptr<chronicle::Shelf> shelf)
    : view_(std::move(view)),
      shelf_(shelf ? std::move(shelf) : std::make_shared<chronicle::Shelf>()),
      info_(describe(*view_, first_time)) {}

LogReader LogReader::after(LogView earlier, std::optional<Time> first_time) const {
  if (earlier.base.seq >= view_->base.seq || earlier.head.seq < view_->base.seq) return *this;
  earlier.head = view_->base;
  earlier.head_fault.clear();
  LogReader joined = *this;
  joined.earlier_ = std::make_shared<const LogReader>(std::make_shared<const LogView>(std::move(earlier)), first_time);
  const LogInfo& start = joined.earlier_->info();
  joined.info_.base_seq = start.base_seq;
  joined.info_.base_hash = start.base_hash;
  joined.info_.first_time = start.first_time;
  return joined;
}

std::vector<const LogView*> LogReader::views() const {
  if (earlier_) return {&earlier_->view(), view_.get()};
  return {view_.get()};
}

bool LogReader::lies_earlier(Seq seq) const { return earlier_ && seq <= view_->base.seq; }

bool LogReader::has_writer() const {
  return view_->writer != nullptr || (!view_->bucket && view_->directory.is_locked());
}

bool LogReader::refresh() {
  auto newer = std::make_shared<const LogView>(view_->refreshed());
  const bool moved = newer->head.seq != view_->head.seq;
  const bool has_same_start = newer->base == view_->base && !earlier_;
  *this = LogReader(std::move(newer), has_same_start ? info_.first_time : std::nullopt, shelf_);
  return moved;
}

Seq LogReader::resolve(const Point& point) const {
  if (const Seq* seq = std::get_if<Seq>(&point)) {
    if (*seq > info_.last_seq) view_->require_known_head();
    if (*seq < info_.base_seq || *seq > info_.last_seq) fail_outside(info_, point);
    return lies_earlier(*seq) ? earlier_->resolve(point) : link_at(*view_, *seq).seq;
  }
  const Time time = std::get<Time>(point);
  if (info_.last_seq == 0 || time > std::max(*info_.last_time, wall_clock())) fail_outside(info_, point);
  const Seq seq = last_seq_before(time + Duration(1));
  if (time < *info_.first_time && seq == info_.base_seq) fail_outside(info_, point);
  return seq;
}

Seq LogReader::last_seq_before(Time time) const {
  if (time_of(view_->head) < time) return view_->head.seq;
  if (earlier_ && time_of(view_->base) >= time) return earlier_->last_seq_before(time);
  // The frame that ends at `low` is before the time, or is the base. The one that holds `high` is not.
  Seq low = view_->base.seq;
  Seq high = view_->head.seq;
  while (low + 1 < high) {
    const Seq middle = low + (high - low) / 2;
    try {
      FrameCursor cursor(*view_, middle);
      const StoredFrame& frame = *cursor.next();
      if (time_of(frame.end) < time) {
        low = frame.end.seq;
      } else {
        high = frame.previous_seq + 1;
      }
    } catch (const DamagedLog& damage) {
      // The answer may lie in what is intact.
      const Seq intact = damage.first_bad_seq() - 1;
      if (intact <= low || time_of(link_at(*view_, intact)) < time) throw;
      high = intact;
    }
  }
  return low;
}

State LogReader::state_at(const std::optional<Point>& point, bool from_start) const {
  const Seq seq = point ? resolve(*point) : info_.last_seq;
  if (lies_earlier(seq + 1)) return earlier_->state_at(seq, from_start);
  State state = !from_start ? load_nearest(*view_, seq)
                : earlier_  ? earlier_->state_at(std::nullopt, true)
                            : load_base(*view_);
  fold_until(*view_, state, seq);
  if (!point) view_->require_known_head();
  return state;
}

State LogReader::state_before(Seq seq) const {
  if (seq > info_.last_seq) return state_at(info_.last_seq);
  if (lies_earlier(seq)) return earlier_->state_before(seq);
  if (seq <= view_->base.seq + 1) return load_base(*view_);
  return state_at(FrameCursor(*view_, seq).next()->previous_seq);
}

FrameStream LogReader::frames_from(Seq seq) const {
  std::optional<FrameStream> earlier = lies_earlier(seq) ? std::optional(earlier_->frames_from(seq)) : std::nullopt;
  return FrameStream(
      std::make_unique<FrameStream::Source>(*view_, std::vector<Span>{{seq, kEndless}}, std::move(earlier)));
}

FrameStream LogReader::frames_of_app(std::string_view id) const { return frames_with(app_index_key(id)); }

FrameStream LogReader::frames_adding_pod(std::string_view name_space, std::string_view name) const {
  return frames_with(pod_index_key(name_space, name));
}

FrameStream LogReader::frames_with_commands(Seq first, Seq last) const {
  return frames_with(commands_index_key(), first, last);
}

FrameStream LogReader::frames_with(std::uint32_t key, Seq first, Seq last) const {
  std::optional<FrameStream> earlier =
      lies_earlier(first) ? std::optional(earlier_->frames_with(key, first, last)) : std::nullopt;
  return FrameStream(
      std::make_unique<FrameStream::Source>(*view_, spans_of(*view_, key, {first, last}), std::move(earlier)));
}

}  // namespace rota
