#include "storage/copy.h"

#include <fmt/core.h>

#include "storage/cache_copy.h"
#include "storage/frame_cursor.h"
#include "storage/index_files.h"
#include "storage/log_files.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

// A live source may be raised at any moment, so this comes between reading its bytes and writing them.
void follow_format(const LogView& source, LogStore& target) {
  target.raise_format(source.bucket ? source.format : source.directory.read_identity().format);
}

void copy_base(const LogView& source, LogStore& target) {
  const SealedFile base = read_base(source);
  follow_format(source, target);
  target.drop_through(source.base, base.payload());
}

// A cache that was rebuilt since it was copied is copied again. A bucket's are never rebuilt.
bool is_copied(const LogView& source, const fs::path& from, const fs::path& to) {
  std::error_code gone;
  return fs::exists(to) && (source.bucket || fs::last_write_time(from, gone) <= fs::last_write_time(to));
}

void update_caches(const LogView& source, LogStore& target) {
  const LogView copy = target.view();
  const auto has_segment = [&](std::uint64_t seq) {
    return is_copied(source, index_segment_path(source.directory, seq), index_segment_path(copy.directory, seq));
  };
  const auto put_segment = [&](std::uint64_t seq, std::string_view bytes) {
    follow_format(source, target);
    make_directory(copy.directory.index());
    replace_durably(index_segment_path(copy.directory, seq), bytes);
  };
  const auto has_snapshot = [&](std::uint64_t seq) {
    return is_copied(source, snapshot_path(source.directory, seq), snapshot_path(copy.directory, seq)) &&
           has_its_parts(copy.directory, seq);
  };
  const auto put_snapshot = [&](const StoredSnapshot& snapshot) {
    follow_format(source, target);
    write_snapshot(copy.directory, source.id, snapshot.link, snapshot.state, snapshot.part_views());
  };
  copy_caches(source, copy, {has_segment, put_segment, has_snapshot, put_snapshot});
}

}  // namespace

void require_same_log(const LogView& source, const LogView& copy) {
  if (copy.id != source.id) throw OtherHistory(fmt::format("{} holds another log than {}", copy.name(), source.name()));
}

void require_copy_of(const LogView& source, const LogView& copy) {
  require_same_log(source, copy);
  if (copy.head.seq < source.base.seq) {
    throw StorageError(
        fmt::format("{} ends at sequence number {}, but {} starts only after {}: back up its archive there first, or "
                    "use a new place",
                    copy.name(), copy.head.seq, source.name(), source.base.seq));
  }
  if (!passes_through(source, copy.head)) {
    throw OtherHistory(fmt::format("{} holds a history up to sequence number {} that {} does not", copy.name(),
                                   copy.head.seq, source.name()));
  }
}

void copy_frames(const LogView& source, LogStore& target, std::uint64_t until, const CopyProgress& progress) {
  require_same_log(source, target.view());
  if (target.head().seq == 0 && source.base.seq > 0) copy_base(source, target);
  require_copy_of(source, target.view());
  if (target.head().seq < until) target.raise_format(source.format);
  FrameCursor cursor(source, target.head().seq + 1);
  while (target.head().seq < until) {
    const StoredFrame& frame = *cursor.next();
    target.append_copy(frame);
    if (progress) progress(frame.end.seq);
  }
}

Link copy_log(const LogView& source, const fs::path& to, std::uint64_t until, const CopyProgress& progress) {
  if (!source.bucket) require_outside(source.directory, to);
  LogStore target(to, {.id = source.id, .format = source.format});
  copy_frames(source, target, until, progress);
  target.flush();
  update_caches(source, target);
  return target.head();
}

}  // namespace rota
