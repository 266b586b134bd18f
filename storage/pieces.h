#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "storage/bucket.h"

namespace rota {

inline constexpr const char* kIdentityKey = "identity";

// An object of frames, as its key and a listing tell of it.
struct Piece {
  std::uint64_t after = 0;
  std::uint64_t last = 0;
  int level = 0;  // 0 as it was shipped, and else one more than that of the pieces that it was merged from.
  std::uint64_t size = 0;
  std::int64_t created = 0;

  // A shipped piece's key leaves `last` out, so that only one can follow any link.
  std::string key() const;
  bool contains(const Piece& other) const { return after <= other.after && other.last <= last; }
};

// The fewest of the pieces that it was given which hold all their frames.
class PieceCover {
 public:
  void add(const Piece& piece);
  std::optional<Piece> holding(std::uint64_t seq) const;
  // In order.
  std::vector<Piece> all() const;

 private:
  std::map<std::uint64_t, Piece> by_end_;  // None contains another.
};

// Where the state lies that a bucket's first frame applies to, if that is not the empty one.
std::string base_key(std::uint64_t seq);

// The merged pieces that end after `seq`, in the order of their ends.
std::vector<Piece> list_merged_pieces(Bucket& bucket, std::uint64_t seq);

// The first `most` shipped pieces that follow `seq` or a later link. Each is taken to reach the next. Where the last
// ends is not known, so it is given as empty.
std::vector<Piece> list_shipped_pieces(Bucket& bucket, std::uint64_t seq, std::uint64_t most = Bucket::kAll);

}  // namespace rota
