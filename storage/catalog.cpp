#include "storage/catalog.h"

#include <algorithm>

#include "storage/errors.h"

namespace rota {
namespace {

// Enough for all pieces that are not merged yet.
constexpr std::size_t kMostOpenPieces = 128;
// A listing may miss a piece that is created meanwhile, and a piece may be merged and deleted after any.
constexpr int kLooksForAPiece = 3;

}  // namespace

std::uint64_t PieceCatalog::survey(Bucket& bucket) {
  PieceCover found;
  std::uint64_t reached = base_;
  for (const Piece& piece : list_merged_pieces(bucket, base_)) {
    found.add(piece);
    reached = piece.last;
  }
  for (const Piece& piece : list_shipped_pieces(bucket, reached)) {
    if (piece.last > piece.after) found.add(piece);
    reached = piece.after;
  }
  const std::scoped_lock lock(mutex_);
  // No listing tells where the last piece ends, or of those that have come since.
  for (const Piece& piece : pieces_.all()) {
    if (piece.after >= reached) found.add(piece);
  }
  pieces_ = std::move(found);
  highest_named_ = reached;
  return reached;
}

std::shared_ptr<const OpenPiece> PieceCatalog::open_after(Bucket& bucket, std::uint64_t seq) {
  std::shared_ptr<const OpenPiece> next = open(bucket, {.after = seq});
  if (next) return next;
  const std::optional<Piece> merged = find_holding(seq + 1);
  return merged && merged->level > 0 ? open_holding(bucket, seq + 1) : nullptr;
}

std::shared_ptr<const OpenPiece> PieceCatalog::open_holding(Bucket& bucket, std::uint64_t seq) {
  for (int look = 1;; ++look) {
    const std::optional<Piece> piece = find_holding(seq);
    std::shared_ptr<const OpenPiece> opened = piece ? open(bucket, *piece) : nullptr;
    if (opened && opened->header.end.seq >= seq) return opened;
    if (look == kLooksForAPiece) return nullptr;
    if (const std::uint64_t reached = survey(bucket); reached < seq) open(bucket, {.after = reached});
  }
}

bool PieceCatalog::create(Bucket& bucket, const Piece& piece, std::string_view bytes) {
  const bool is_new = bucket.create(piece.key(), bytes);
  // The key of a merged piece names all that it holds.
  if (piece.level == 0 && (!is_new || is_merged(bucket, piece.after))) return false;
  note(piece);
  return true;
}

std::vector<Piece> PieceCatalog::pieces() const {
  const std::scoped_lock lock(mutex_);
  return pieces_.all();
}

std::optional<Piece> PieceCatalog::find_holding(std::uint64_t seq) const {
  const std::scoped_lock lock(mutex_);
  return pieces_.holding(seq);
}

bool PieceCatalog::is_merged(Bucket& bucket, std::uint64_t after) {
  const std::vector<Piece> later = list_merged_pieces(bucket, after);
  for (const Piece& piece : later) note(piece);
  return std::ranges::any_of(later, [after](const Piece& piece) { return piece.after <= after; });
}

void PieceCatalog::note(const Piece& piece) {
  const std::scoped_lock lock(mutex_);
  pieces_.add(piece);
}

std::shared_ptr<const OpenPiece> PieceCatalog::open(Bucket& bucket, const Piece& piece) {
  const std::string key = piece.key();
  std::shared_ptr<const OpenPiece> opened = recall(key);
  if (!opened) {
    std::optional<std::string> bytes = bucket.read(key, 0, FrameObjectHeader::kMostBytes);
    if ((piece.level == 0 && is_merged(bucket, piece.after)) || !bytes) return nullptr;
    FrameObjectHeader header = FrameObjectHeader::parse(*bytes, log_id_, bucket.url_of(key));
    if (header.after != piece.after) throw StorageError(bucket.url_of(key) + " belongs to another place in the log");
    opened = std::make_shared<const OpenPiece>(OpenPiece{key, std::move(header), std::move(*bytes)});
    const std::scoped_lock lock(mutex_);
    if (recent_.size() == kMostOpenPieces) recent_.pop_front();
    recent_.push_back(opened);
  }
  const FrameBlock& last = opened->header.blocks.back();
  if (piece.level == 0) note({.after = piece.after, .last = last.last_seq, .size = last.offset + last.size});
  return opened;
}

std::shared_ptr<const OpenPiece> PieceCatalog::recall(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, key, &OpenPiece::key);
  return found == recent_.end() ? nullptr : *found;
}

void PieceCatalog::forget(Bucket& bucket, const OpenPiece& gone) {
  survey(bucket);
  const std::scoped_lock lock(mutex_);
  std::erase_if(recent_, [&gone](const auto& each) { return each->key == gone.key; });
}

}  // namespace rota
