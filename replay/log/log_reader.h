#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"
#include "replay/log/point.h"
#include "storage/chain.h"
#include "storage/errors.h"

namespace rota {

class LogView;
namespace chronicle {
struct Shelf;
}  // namespace chronicle

struct LogInfo {
  std::string id;
  int format = 0;
  Seq base_seq = 0;  // Retention has dropped the events up to this one, and kept the state that they led to.
  std::string base_hash;
  Seq last_seq = 0;  // Equal to `base_seq` if the log holds no frame.
  std::string head_hash;
  std::optional<Time> first_time;  // Of the first frame, or of the base if there is one. Unset if the log is empty.
  std::optional<Time> last_time;
};

// Throws PointOutsideLog.
[[noreturn]] void fail_outside(const LogInfo& info, const Point& point);

// Frames in log order, one in memory at a time. It stays valid if its reader is refreshed or destroyed.
class FrameStream {
 public:
  class Source;
  explicit FrameStream(std::unique_ptr<Source> source);
  FrameStream(FrameStream&&) noexcept;
  FrameStream& operator=(FrameStream&&) noexcept;
  ~FrameStream();

  // Unset at the end. Throws DamagedLog in place of the first frame that is not intact.
  std::optional<Frame> next();
  // The end of the last frame that it gave.
  const Link& link() const;

 private:
  std::unique_ptr<Source> source_;
};

// A log as it stood when it was opened or last refreshed. It works beside a live writer and changes nothing on disk.
// Retention takes nothing from it, unless it is the writer's own reader: for those, see LogWriter::read().
// Its const methods may be called from several threads. Each throws DamagedLog only if it needs a damaged frame, and
// NewerLog only if it needs a frame or base that a later release wrote. One that reads a bucket may throw BucketError.
class LogReader {
 public:
  // Throws StorageError if `directory` is not a data directory, or is of a newer format.
  explicit LogReader(const std::filesystem::path& directory);
  // Whoever knows the `first_time` of its info() spares it reading the first frame.
  // Readers of one history may share a `shelf`, as copies of a reader do.
  explicit LogReader(std::shared_ptr<const LogView> view, std::optional<Time> first_time = {},
                     std::shared_ptr<chronicle::Shelf> shelf = {});

  // This log, with what precedes its base taken from another copy of the same history, if that reaches the base and
  // starts earlier. The copy is read only where it is needed, and refresh() lets go of it.
  LogReader after(LogView earlier, std::optional<Time> first_time) const;

  const LogInfo& info() const { return info_; }

  // Whether a process on this machine has the directory open for writing.
  bool has_writer() const;

  // Moves the end up to the writer's present head. Returns whether it moved.
  bool refresh();

  // The last sequence number of the frame that holds the point; for a time, of the last frame at or before it.
  // `base_seq` stands for the base. A time between the last frame and the present means the head.
  // Throws PointOutsideLog.
  Seq resolve(const Point& point) const;

  // The last sequence number from before `time`, kept between `base_seq` and `last_seq`. For the edges of a window.
  Seq last_seq_before(Time time) const;

  // The state at resolve(point), or at the head without one. `from_start` ignores snapshots.
  State state_at(const std::optional<Point>& point, bool from_start = false) const;

  // The state just before the first frame of frames_from(seq), so that applying those frames carries on from it.
  State state_before(Seq seq) const;

  // From the frame that holds `seq`, or else the next one that exists, to the head.
  FrameStream frames_from(Seq seq) const;

  // Every frame with an event about an application of this id, or about one of its pods. Other frames come too
  // wherever the index does not reach, so the caller picks out its events.
  FrameStream frames_of_app(std::string_view id) const;
  // Likewise, every frame that adds a pod of this name.
  FrameStream frames_adding_pod(std::string_view name_space, std::string_view name) const;

  // Likewise, every frame from `first` to `last` with a command or the lapse of one. Later ones may follow.
  FrameStream frames_with_commands(Seq first, Seq last) const;

  // The frames and files as bytes, for the rest of this folder. They leave out what after() has added.
  const LogView& view() const { return *view_; }
  // With that too, the earlier first.
  std::vector<const LogView*> views() const;
  // What it remembers of the log's chronicle.
  chronicle::Shelf& shelf() const { return *shelf_; }

 private:
  bool lies_earlier(Seq seq) const;
  FrameStream frames_with(std::uint32_t key, Seq first = 0, Seq last = std::numeric_limits<Seq>::max()) const;

  std::shared_ptr<const LogView> view_;
  std::shared_ptr<const LogReader> earlier_;  // Null, or ends at the base of `view_`.
  std::shared_ptr<chronicle::Shelf> shelf_;
  LogInfo info_;
};

}  // namespace rota
