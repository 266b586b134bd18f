#include "storage/copy.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "storage/frame_cursor.h"
#include "storage/index_files.h"
#include "storage/sealed_file.h"
#include "storage/snapshot_files.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

void copy_base(const LogView& source, LogStore& target) {
  const std::optional<SealedFile> base = SealedFile::read(source.directory.base(), source.id);
  if (!base || base->link() != source.base) {
    throw StorageError(fmt::format("retention has just moved the base of {}", source.directory.root().string()));
  }
  target.drop_through(source.base, base->payload());
}

void require_same_history(const LogView& source, const LogView& target) {
  const std::string from = source.directory.root();
  const std::string to = target.directory.root();
  if (target.id != source.id) throw StorageError(fmt::format("{} holds another log than {}", to, from));
  if (target.head.seq == 0) return;
  if (target.head.seq < source.base.seq) {
    throw StorageError(fmt::format("{} ends at sequence number {}, but {} starts only after {}", to, target.head.seq,
                                   from, source.base.seq));
  }
  if (link_at(source, target.head.seq) != target.head) {
    throw StorageError(
        fmt::format("{} holds a history up to sequence number {} that {} does not", to, target.head.seq, from));
  }
}

// A cache that cannot be read is left behind.
void copy_cache(const fs::path& from, const fs::path& to, const std::function<void()>& check) {
  if (fs::exists(to)) return;
  std::optional<std::string> bytes;
  try {
    check();
    bytes = read_if_present(from);
  } catch (const StorageError& error) {
    spdlog::warn("{} is not copied: {}", from.string(), error.what());
  }
  if (!bytes) return;
  make_directory(to.parent_path());
  replace_durably(to, *bytes);
}

void copy_caches(const LogView& source, const LogView& target) {
  const auto is_in_target = [&](std::uint64_t seq) { return seq > target.base.seq && seq <= target.head.seq; };
  for (const std::uint64_t seq : list_snapshots(source.directory)) {
    if (!is_in_target(seq)) continue;
    const fs::path path = snapshot_path(source.directory, seq);
    copy_cache(path, snapshot_path(target.directory, seq), [&] { SealedFile::read(path, source.id); });
  }
  for (const std::uint64_t seq : list_index_segments(source.directory)) {
    if (!is_in_target(seq)) continue;
    const fs::path path = index_segment_path(source.directory, seq);
    copy_cache(path, index_segment_path(target.directory, seq), [&] { IndexSegment(path).check(); });
  }
}

}  // namespace

void copy_frames(const LogView& source, LogStore& target, std::uint64_t until, const CopyProgress& progress) {
  require_same_history(source, target.view());
  if (target.head().seq == 0 && source.base.seq > 0) copy_base(source, target);
  FrameCursor cursor(source, target.head().seq + 1);
  while (target.head().seq < until) {
    const StoredFrame& frame = *cursor.next();
    target.append_copy(frame);
    if (progress) progress(frame.end.seq);
  }
}

Link copy_log(const LogView& source, const fs::path& to, std::uint64_t until, const CopyProgress& progress) {
  require_outside(source.directory, to);
  LogStore target(to, {.id = source.id});
  copy_frames(source, target, until, progress);
  target.flush();
  copy_caches(source, target.view());
  return target.head();
}

void require_outside(const DataDirectory& directory, const fs::path& to) {
  const fs::path root = fs::canonical(directory.root());
  const fs::path place = fs::weakly_canonical(fs::absolute(to));
  if (std::ranges::mismatch(root, place).in1 == root.end()) {
    throw StorageError(
        fmt::format("{} must lie outside the data directory {}", to.string(), directory.root().string()));
  }
}

}  // namespace rota
