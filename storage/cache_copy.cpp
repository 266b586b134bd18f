#include "storage/cache_copy.h"

#include <spdlog/spdlog.h>

#include "storage/index_files.h"
#include "storage/log_files.h"

namespace rota {
namespace {

template <typename Read>
auto read_sound(const LogView& source, const std::filesystem::path& path, Read read) -> decltype(read()) {
  try {
    return read();
  } catch (const StorageError& error) {
    // Retention may have just removed it.
    if (has_log_file(source, path)) spdlog::warn("{} is not copied: {}", name_log_file(source, path), error.what());
    return std::nullopt;
  }
}

std::optional<StoredSnapshot> sound_snapshot(const LogView& source, std::uint64_t seq) {
  return read_sound(source, snapshot_path(source.directory, seq), [&] { return read_snapshot(source, seq); });
}

std::optional<std::string> sound_index_segment(const LogView& source, std::uint64_t seq) {
  const std::filesystem::path path = index_segment_path(source.directory, seq);
  return read_sound(source, path, [&] {
    IndexSegment(source, seq).check();
    return read_log_file(source, path);
  });
}

}  // namespace

void copy_caches(const LogView& source, const LogView& copy, const CacheSink& sink) {
  // The index goes first, because whoever starts from a snapshot indexes only what follows it.
  for (const std::uint64_t seq : within(copy, list_index_segments(source))) {
    if (sink.has_segment(seq)) continue;
    if (const std::optional<std::string> bytes = sound_index_segment(source, seq)) sink.put_segment(seq, *bytes);
  }
  for (const std::uint64_t seq : within(copy, list_snapshots(source))) {
    if (sink.has_snapshot(seq)) continue;
    if (const std::optional<StoredSnapshot> snapshot = sound_snapshot(source, seq)) sink.put_snapshot(*snapshot);
  }
}

}  // namespace rota
