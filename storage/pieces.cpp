#include "storage/pieces.h"

#include <fmt/core.h>

#include "storage/files.h"

namespace rota {
namespace {

constexpr const char* kShippedFolder = "frames";
constexpr const char* kMergedFolder = "merged";
constexpr std::size_t kFieldWidth = 21;  // A number, and the dash after it.

std::uint64_t field_of(std::string_view name, std::size_t index) {
  return leading_number(name.substr(std::min(index * kFieldWidth, name.size())));
}

}  // namespace

std::string Piece::key() const {
  return level == 0 ? fmt::format("{}/{:020}", kShippedFolder, after)
                    : fmt::format("{}/{:020}-{:020}-{}", kMergedFolder, last, after, level);
}

void PieceCover::add(const Piece& piece) {
  if (const auto later = by_end_.lower_bound(piece.last); later != by_end_.end() && later->second.contains(piece)) {
    if (!piece.contains(later->second) || later->second.level >= piece.level) return;
  }
  const auto later = by_end_.upper_bound(piece.last);
  while (later != by_end_.begin() && piece.contains(std::prev(later)->second)) by_end_.erase(std::prev(later));
  by_end_.emplace(piece.last, piece);
}

std::optional<Piece> PieceCover::holding(std::uint64_t seq) const {
  const auto found = by_end_.lower_bound(seq);
  return found != by_end_.end() && found->second.after < seq ? std::optional(found->second) : std::nullopt;
}

std::vector<Piece> PieceCover::all() const {
  std::vector<Piece> pieces;
  pieces.reserve(by_end_.size());
  for (const auto& [last, piece] : by_end_) pieces.push_back(piece);
  return pieces;
}

std::string base_key(std::uint64_t seq) { return numbered_file("bases", seq, "base"); }

std::vector<Piece> list_merged_pieces(Bucket& bucket, std::uint64_t seq) {
  std::vector<Piece> pieces;
  // A dot sorts after the dash.
  for (const ListedObject& object : bucket.list(kMergedFolder, fmt::format("{:020}.", seq), Bucket::kAll)) {
    const Piece piece{field_of(object.name, 1), field_of(object.name, 0), static_cast<int>(field_of(object.name, 2)),
                      object.size, object.created};
    if (piece.key() == fmt::format("{}/{}", kMergedFolder, object.name)) pieces.push_back(piece);
  }
  return pieces;
}

std::vector<Piece> list_shipped_pieces(Bucket& bucket, std::uint64_t seq, std::uint64_t most) {
  std::vector<Piece> pieces;
  for (const ListedObject& object : bucket.list(kShippedFolder, seq == 0 ? "" : fmt::format("{:020}", seq - 1), most)) {
    const std::uint64_t after = leading_number(object.name);
    const Piece piece{after, after, 0, object.size, object.created};
    if (piece.key() != fmt::format("{}/{}", kShippedFolder, object.name)) continue;
    if (!pieces.empty()) pieces.back().last = after;
    pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace rota
