#pragma once

#include <memory>
#include <optional>
#include <string>

#include "storage/catalog.h"
#include "storage/frame_scan.h"

namespace rota {

// Fetches one block for a jump, and ever more at a time while it is read in order.
class PieceScan : public FrameScan {
 public:
  PieceScan(std::shared_ptr<Bucket> bucket, std::shared_ptr<PieceCatalog> catalog)
      : bucket_(std::move(bucket)), catalog_(std::move(catalog)) {}

  std::optional<std::string_view> at_or_before(std::uint64_t key) override { return at(key); }
  std::optional<std::string_view> at(std::uint64_t key) override;

 private:
  bool unpack_block_holding(std::uint64_t seq);
  // Unset if the piece has been deleted.
  std::optional<std::string_view> fetch(const FrameBlock& block);

  std::shared_ptr<Bucket> bucket_;
  std::shared_ptr<PieceCatalog> catalog_;
  std::shared_ptr<const OpenPiece> piece_;
  std::uint64_t fetched_from_ = 0;
  std::string fetched_;
  std::uint64_t read_in_order_ = 0;  // Bytes since the last jump.
  std::optional<UnpackedBlock> block_;
  std::uint64_t block_after_ = 0;
  std::uint64_t block_last_ = 0;
};

}  // namespace rota
