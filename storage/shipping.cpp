#include "storage/shipping.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "storage/bytes.h"
#include "storage/cache_copy.h"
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
FrameObjectWriter pack_after(const LogView& shipped, const LogView& source) {
  FrameCursor cursor(source, shipped.head.seq + 1);
  const StoredFrame* const first = cursor.next();
  if (first == nullptr || !first->follows(shipped.head)) {
    // This names the cause, if it is that the two have parted.
    require_copy_of(source, shipped);
    throw StorageError(fmt::format("{} has no frame that follows {}", source.name(), shipped.head.seq));
  }
  FrameObjectWriter object;
  object.add(*first);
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
  FrameObjectWriter object = pack_after(shipped, source);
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
  const DataDirectory& keys = shipped.directory;
  const auto put = [&](const std::filesystem::path& key, std::string_view bytes) {
    shipped.bucket->create(key, bytes);
    present_.insert(key);
  };
  const auto has_segment = [&](std::uint64_t seq) { return has(shipped, index_segment_path(keys, seq)); };
  const auto put_segment = [&](std::uint64_t seq, std::string_view bytes) {
    put(index_segment_path(keys, seq), bytes);
  };
  const auto has_snapshot = [&](std::uint64_t seq) { return has(shipped, snapshot_path(keys, seq)); };
  const auto put_snapshot = [&](const StoredSnapshot& snapshot) {
    // The snapshot itself has just been found missing, but it may share its parts with others.
    const std::filesystem::path own_key = snapshot_path(keys, snapshot.link.seq);
    const auto put_if_missing = [&](const std::filesystem::path& key, std::string_view bytes) {
      if (key == own_key || !has(shipped, key)) put(key, bytes);
    };
    lay_out_snapshot(keys, source.id, snapshot.link, snapshot.state, snapshot.part_views(), put_if_missing);
  };
  copy_caches(source, shipped, {has_segment, put_segment, has_snapshot, put_snapshot});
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
