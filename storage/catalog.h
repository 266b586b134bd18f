#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "storage/frame_object.h"
#include "storage/pieces.h"

namespace rota {

struct OpenPiece {
  std::string key;
  FrameObjectHeader header;
  std::string first_bytes;
};

// What is known of the pieces of one bucket's log. It learns more when it must, through the handle that each call
// brings. Any thread may use it, and none waits for another's request. Damage is a StorageError.
//
// The key of a shipped piece is freed some time after a merge, and a writer that has fallen behind may then take it
// again. So whatever such a key holds, or lacks, counts only if no merged piece is found to cover it afterwards.
class PieceCatalog {
 public:
  // The log starts after `base`.
  PieceCatalog(std::string log_id, std::uint64_t base) : log_id_(std::move(log_id)), base_(base) {}

  // Lists the bucket anew. Returns the last link that a key names: at most one piece followed it.
  std::uint64_t survey(Bucket& bucket);
  // The piece that follows the link at `seq`, or else one that reaches past it. Null if the log ends there.
  std::shared_ptr<const OpenPiece> open_after(Bucket& bucket, std::uint64_t seq);
  // Null if no piece has it.
  std::shared_ptr<const OpenPiece> open_holding(Bucket& bucket, std::uint64_t seq);
  // For a piece that has been deleted since it was opened.
  void forget(Bucket& bucket, const OpenPiece& gone);

  // Returns whether it is known to be in the chain now. If not, another piece has its place, perhaps an equal one.
  bool create(Bucket& bucket, const Piece& piece, std::string_view bytes);

  // What the last survey returned.
  std::uint64_t highest_named() const { return highest_named_; }
  // The fewest that are known to cover the log, in order.
  std::vector<Piece> pieces() const;

 private:
  std::optional<Piece> find_holding(std::uint64_t seq) const;
  // Whether what follows that link is.
  bool is_merged(Bucket& bucket, std::uint64_t after);
  void note(const Piece& piece);
  // Null if it is gone, or is a shipped piece that has been merged.
  std::shared_ptr<const OpenPiece> open(Bucket& bucket, const Piece& piece);
  std::shared_ptr<const OpenPiece> recall(const std::string& key) const;

  std::string log_id_;
  std::uint64_t base_;
  std::atomic<std::uint64_t> highest_named_ = 0;
  mutable std::mutex mutex_;  // Guards the rest.
  PieceCover pieces_;
  std::deque<std::shared_ptr<const OpenPiece>> recent_;
};

}  // namespace rota
