#include "storage/merging.h"

#include <span>
#include <utility>

#include "storage/catalog.h"
#include "storage/frame_cursor.h"

namespace rota {
namespace {

constexpr std::uint64_t kKeysPerListing = 1000;

// Readers list shipped pieces only from the last merged one on, so even a large one is merged, if only by itself.
bool is_large(const Piece& piece) { return piece.level > 0 && piece.size >= kLargePieceBytes / 2; }

// The pieces that are known from the base on, up to the head or the first hole. Merging past a hole would hide the
// shipped piece that lies in it.
struct UnbrokenPieces {
  std::vector<Piece> pieces;
  bool ends_at_hole = false;
};

UnbrokenPieces unbroken_pieces(const LogView& shipped) {
  UnbrokenPieces unbroken;
  std::uint64_t reached = shipped.base.seq;
  for (const Piece& piece : shipped.catalog->pieces()) {
    unbroken.ends_at_hole = piece.after > reached;
    if (unbroken.ends_at_hole || piece.last > shipped.head.seq) break;
    unbroken.pieces.push_back(piece);
    reached = piece.last;
  }
  return unbroken;
}

// The first run that is due. Empty if none is.
std::span<const Piece> run_to_merge(std::span<const Piece> pieces, std::size_t per_merge) {
  std::size_t first = 0;
  std::uint64_t bytes = 0;
  for (std::size_t next = 0; next < pieces.size(); ++next) {
    const Piece& piece = pieces[next];
    if (next > first && (is_large(piece) || piece.level != pieces[first].level)) {
      // Nothing more can join a run that a large piece follows.
      if (is_large(piece) && next - first > 1) return pieces.subspan(first, next - first);
      first = next;
      bytes = 0;
    }
    bytes += piece.size;
    if (is_large(piece)) {
      first = next + 1;
      bytes = 0;
    } else if (bytes >= kLargePieceBytes || next + 1 - first == per_merge) {
      return pieces.subspan(first, next + 1 - first);
    }
  }
  return {};
}

void merge_run(const LogView& shipped, std::span<const Piece> run) {
  FrameObjectWriter object;
  FrameCursor cursor(shipped, run.front().after + 1);
  do {
    object.add(*cursor.next());
  } while (object.end().seq < run.back().last);
  const std::string bytes = std::move(object).finish(shipped.id, shipped.format);
  const Piece merged{run.front().after, run.back().last, run.front().level + 1, bytes.size()};
  shipped.catalog->create(*shipped.bucket, merged, bytes);
}

}  // namespace

void merge_pieces(const LogView& shipped, std::size_t per_merge) {
  if (unbroken_pieces(shipped).ends_at_hole) shipped.catalog->survey(*shipped.bucket);
  while (true) {
    const std::vector<Piece> pieces = unbroken_pieces(shipped).pieces;
    const std::span<const Piece> run = run_to_merge(pieces, per_merge);
    if (run.empty()) return;
    merge_run(shipped, run);
  }
}

void delete_merged_pieces(const LogView& shipped, std::int64_t now) {
  Bucket& bucket = *shipped.bucket;
  const std::vector<Piece> merged = list_merged_pieces(bucket, 0);
  PieceCover old;
  for (const Piece& piece : merged) {
    if (std::chrono::milliseconds(now - piece.created) >= kMergedPiecesStay) old.add(piece);
  }
  for (const Piece& piece : merged) {
    const std::optional<Piece> cover = old.holding(piece.last);
    if (cover && cover->contains(piece) && cover->key() != piece.key()) bucket.remove(piece.key());
  }
  for (std::uint64_t from = 0;;) {
    const std::vector<Piece> pieces = list_shipped_pieces(bucket, from, kKeysPerListing);
    if (pieces.empty()) return;
    for (const Piece& piece : pieces) {
      if (!old.holding(piece.after + 1)) return;
      bucket.remove(piece.key());
    }
    from = pieces.back().after + 1;
  }
}

}  // namespace rota
