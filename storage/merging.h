#pragma once

#include <chrono>
#include <cstdint>

#include "storage/log_view.h"

// Keeps the pieces of a bucket's log few. Several writers may do this at once.

namespace rota {

// A piece is cut at about this size, and merged only if it has less than half.
inline constexpr std::uint64_t kLargePieceBytes = std::uint64_t{8} << 20U;
inline constexpr std::size_t kPiecesPerMerge = 32;
// So that a reader seldom loses a piece that it has listed.
inline constexpr std::chrono::hours kMergedPiecesStay(24);

// Merges each run of `per_merge` pieces of one level, or of fewer that are large together.
void merge_pieces(const LogView& shipped, std::size_t per_merge = kPiecesPerMerge);

// Deletes the pieces that have been part of a merged one for long enough. `now` is in Unix milliseconds.
void delete_merged_pieces(const LogView& shipped, std::int64_t now);

}  // namespace rota
