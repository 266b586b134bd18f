#include "storage/shipped_log.h"

#include <fmt/core.h>

#include "storage/bytes.h"
#include "storage/catalog.h"
#include "storage/sealed_file.h"

namespace rota {
namespace {

constexpr std::uint64_t kMostIdentityBytes = 4096;

void move_head_past(const OpenPiece& piece, LogView& view) {
  view.head = piece.header.end;
  view.format = piece.header.format;
}

void move_head_past_last_sound_piece(LogView& view) {
  std::vector<Piece> pieces = view.catalog->pieces();
  for (; !pieces.empty(); pieces.pop_back()) {
    try {
      if (const auto piece = view.catalog->open_holding(*view.bucket, pieces.back().after + 1)) {
        return move_head_past(*piece, view);
      }
    } catch (const NewerLog&) {
      throw;
    } catch (const StorageError&) {
      continue;  // Looking for later pieces meets it again.
    }
  }
}

std::optional<SealedFile> read_bucket_identity(Bucket& bucket) {
  std::optional<std::string> bytes = bucket.read(kIdentityKey, 0, kMostIdentityBytes);
  if (!bytes) {
    if (list_shipped_pieces(bucket, 0, 1).empty() && list_merged_pieces(bucket, 0).empty()) return std::nullopt;
    // A writer may have begun meanwhile.
    bytes = bucket.read(kIdentityKey, 0, kMostIdentityBytes);
  }
  if (!bytes) throw StorageError(fmt::format("{} holds frames, but its '{}' is missing", bucket.url(), kIdentityKey));
  if (!SealedFile::is_one(*bytes)) {
    throw StorageError(bucket.url() + " holds no replica of a log. A data directory is named by its path, not a URL");
  }
  return SealedFile(std::move(*bytes), bucket.url_of(kIdentityKey));
}

}  // namespace

std::optional<LogView> open_shipped_log(const std::shared_ptr<Bucket>& bucket) {
  const std::optional<SealedFile> identity = read_bucket_identity(*bucket);
  if (!identity) return std::nullopt;
  LogView view{.directory = DataDirectory({}), .id = std::string(identity->log_id()), .base = identity->link()};
  view.head = view.base;
  if (std::string_view goal = identity->payload(); goal.size() >= kNumberSize) view.first_copy_end = take_number(goal);
  view.bucket = bucket;
  view.catalog = std::make_shared<PieceCatalog>(view.id, view.base.seq);
  view.catalog->survey(*bucket);
  move_head_past_last_sound_piece(view);
  return with_later_pieces(std::move(view));
}

LogView with_later_pieces(LogView shipped) {
  shipped.head_fault.clear();
  // First, since another thread's survey may find pieces that came after we looked.
  const std::uint64_t named = shipped.catalog->highest_named();
  try {
    while (const auto next = shipped.catalog->open_after(*shipped.bucket, shipped.head.seq)) {
      move_head_past(*next, shipped);
    }
    if (named > shipped.head.seq) {
      shipped.head_fault = fmt::format("its frame is missing, though a key names the sequence number {}", named);
    }
  } catch (const NewerLog&) {
    throw;
  } catch (const StorageError& error) {
    shipped.head_fault = error.what();
  }
  return shipped;
}

}  // namespace rota
