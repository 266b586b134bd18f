#include "storage/copy.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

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

template <typename Read>
auto read_sound(const LogView& source, const fs::path& path, Read read) -> decltype(read()) {
  try {
    return read();
  } catch (const StorageError& error) {
    // Retention may have just removed it.
    if (has_log_file(source, path)) spdlog::warn("{} is not copied: {}", name_log_file(source, path), error.what());
    return std::nullopt;
  }
}

// A cache that was rebuilt since it was copied is copied again. A bucket's are never rebuilt.
bool is_copied(const LogView& source, const fs::path& from, const fs::path& to) {
  std::error_code gone;
  return fs::exists(to) && (source.bucket || fs::last_write_time(from, gone) <= fs::last_write_time(to));
}

void copy_caches(const LogView& source, LogStore& target) {
  const LogView copy = target.view();
  for (const std::uint64_t seq : within(copy, list_snapshots(source))) {
    const fs::path to = snapshot_path(copy.directory, seq);
    if (is_copied(source, snapshot_path(source.directory, seq), to) && has_its_parts(copy.directory, seq)) continue;
    const std::optional<StoredSnapshot> snapshot = sound_snapshot(source, seq);
    if (!snapshot) continue;
    follow_format(source, target);
    write_snapshot(copy.directory, source.id, snapshot->link, snapshot->state, snapshot->part_views());
  }
  for (const std::uint64_t seq : within(copy, list_index_segments(source))) {
    const fs::path to = index_segment_path(copy.directory, seq);
    if (is_copied(source, index_segment_path(source.directory, seq), to)) continue;
    const std::optional<std::string> bytes = sound_index_segment(source, seq);
    if (!bytes) continue;
    follow_format(source, target);
    make_directory(to.parent_path());
    replace_durably(to, *bytes);
  }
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

std::optional<StoredSnapshot> sound_snapshot(const LogView& source, std::uint64_t seq) {
  return read_sound(source, snapshot_path(source.directory, seq), [&] { return read_snapshot(source, seq); });
}

std::optional<std::string> sound_index_segment(const LogView& source, std::uint64_t seq) {
  const fs::path path = index_segment_path(source.directory, seq);
  return read_sound(source, path, [&] {
    IndexSegment(source, seq).check();
    return read_log_file(source, path);
  });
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
  copy_caches(source, target);
  return target.head();
}

bool lies_in(const DataDirectory& directory, const fs::path& path) {
  const fs::path root = (fs::weakly_canonical(fs::absolute(directory.root())) / "").parent_path();
  const fs::path place = fs::weakly_canonical(fs::absolute(path));
  return std::ranges::mismatch(root, place).in1 == root.end();
}

void require_outside(const DataDirectory& directory, const fs::path& to) {
  if (lies_in(directory, to)) {
    throw StorageError(
        fmt::format("{} must lie outside the data directory {}", to.string(), directory.root().string()));
  }
}

}  // namespace rota
