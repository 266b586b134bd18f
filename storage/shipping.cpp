#include "storage/shipping.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "storage/bytes.h"
#include "storage/catalog.h"
#include "storage/frame_cursor.h"
#include "storage/index_files.h"
#include "storage/log_files.h"
#include "storage/merging.h"
#include "storage/shipped_log.h"
#include "storage/snapshot_files.h"

namespace rota {
namespace {

constexpr const char* kProbeKey = "probe";

// What precedes damage is worth having. The next piece then starts with the damage.
FrameObjectWriter pack_after(const Link& link, const LogView& source) {
  FrameObjectWriter object;
  FrameCursor cursor(source, link.seq + 1);
  object.add(*cursor.next());
  try {
    while (object.end() != source.head && object.size() < kLargePieceBytes) object.add(*cursor.next());
  } catch (const DamagedLog& damage) {
    spdlog::debug("{}", damage.what());
  }
  return object;
}

}  // namespace

void require_conditional_create(Bucket& bucket) {
  for (int attempt = 1; attempt <= 2; ++attempt) {
    if (!bucket.create(kProbeKey, "Rota checks that this cannot be created twice.\n")) return;
  }
  throw UnfitStore(bucket.url() + " ignores If-None-Match, so it could not keep two writers apart: use another store");
}

LogView open_or_begin_shipped_log(const std::shared_ptr<Bucket>& bucket, const LogView& source) {
  if (std::optional<LogView> shipped = open_shipped_log(bucket)) return std::move(*shipped);
  if (source.base.seq > 0) {
    bucket->create(base_key(source.base.seq), SealedFile::encode(source.id, source.base, read_base(source).payload()));
  }
  bucket->create(kIdentityKey, SealedFile::encode(source.id, source.base, key_of(source.head.seq)));
  if (std::optional<LogView> shipped = open_shipped_log(bucket)) return std::move(*shipped);
  throw BucketError(bucket->url_of(kIdentityKey) + " cannot be read, though it was just created");
}

LogView ship_piece(const LogView& source, LogView shipped) {
  shipped.require_known_head();
  require_copy_of(source, shipped);
  FrameObjectWriter object = pack_after(shipped.head, source);
  const Link end = object.end();
  const int format = shipped.head == shipped.base ? source.format : std::max(source.format, shipped.format);
  const std::string bytes = std::move(object).finish(source.id, format);
  const Piece piece{.after = shipped.head.seq, .last = end.seq, .size = bytes.size()};
  if (shipped.catalog->create(*shipped.bucket, piece, bytes)) {
    shipped.head = end;
    shipped.format = format;
    return shipped;
  }
  // An earlier try may have arrived after all.
  shipped = shipped.refreshed();
  shipped.require_known_head();
  if (shipped.head.seq == piece.after)
    throw BucketError(shipped.bucket->url_of(piece.key()) + " is taken, yet missing");
  require_copy_of(source, shipped);
  return shipped;
}

bool CacheShipper::has(const LogView& shipped, const std::filesystem::path& key) {
  if (!present_.contains(key) && has_log_file(shipped, key)) present_.insert(key);
  return present_.contains(key);
}

void CacheShipper::ship(const LogView& source, const LogView& shipped) {
  const auto put = [&](const std::filesystem::path& key, std::string_view bytes) {
    if (!has(shipped, key)) shipped.bucket->create(key, bytes);
    present_.insert(key);
  };
  // The index goes first, because whoever starts from a snapshot indexes only what follows it.
  for (const std::uint64_t seq : within(shipped, list_index_segments(source))) {
    const std::filesystem::path key = index_segment_path(shipped.directory, seq);
    if (has(shipped, key)) continue;
    if (const std::optional<std::string> bytes = sound_index_segment(source, seq)) put(key, *bytes);
  }
  for (const std::uint64_t seq : within(shipped, list_snapshots(source))) {
    if (has(shipped, snapshot_path(shipped.directory, seq))) continue;
    if (const std::optional<StoredSnapshot> snapshot = sound_snapshot(source, seq)) {
      lay_out_snapshot(shipped.directory, source.id, snapshot->link, snapshot->state, snapshot->part_views(), put);
    }
  }
}

LogView copy_log_to_bucket(const LogView& source, const std::shared_ptr<Bucket>& bucket, const CopyProgress& progress) {
  require_conditional_create(*bucket);
  LogView shipped = open_or_begin_shipped_log(bucket, source);
  require_copy_of(source, shipped);
  while (shipped.head != source.head) {
    shipped = ship_piece(source, std::move(shipped));
    progress(shipped.head.seq);
  }
  CacheShipper().ship(source, shipped);
  return shipped;
}

}  // namespace rota
