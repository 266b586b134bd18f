#include "storage/piece_scan.h"

#include <algorithm>

namespace rota {
namespace {

constexpr std::uint64_t kMostBytesAhead = std::uint64_t{8} << 20U;

}  // namespace

std::optional<std::string_view> PieceScan::at(std::uint64_t key) {
  if ((!block_ || key <= block_after_ || key > block_last_) && !unpack_block_holding(key)) return std::nullopt;
  return block_->record_holding(key);
}

bool PieceScan::unpack_block_holding(std::uint64_t seq) {
  if (seq != block_last_ + 1) read_in_order_ = 0;
  for (bool may_look_again = true;; may_look_again = false) {
    if (!piece_ || seq <= piece_->header.after || seq > piece_->header.end.seq) {
      piece_ = catalog_->open_holding(*bucket_, seq);
      if (!piece_) return false;
      fetched_from_ = 0;
      fetched_ = piece_->first_bytes;
    }
    const std::vector<FrameBlock>& blocks = piece_->header.blocks;
    const auto block = std::ranges::lower_bound(blocks, seq, {}, &FrameBlock::last_seq);
    if (const std::optional<std::string_view> packed = fetch(*block)) {
      block_.emplace(*packed, bucket_->url_of(piece_->key));
      block_after_ = block == blocks.begin() ? piece_->header.after : std::prev(block)->last_seq;
      block_last_ = block->last_seq;
      read_in_order_ += block->size;
      return true;
    }
    catalog_->forget(*bucket_, *std::exchange(piece_, nullptr));
    if (!may_look_again) return false;
  }
}

std::optional<std::string_view> PieceScan::fetch(const FrameBlock& block) {
  if (block.offset < fetched_from_ || block.offset + block.size > fetched_from_ + fetched_.size()) {
    const std::uint64_t size = std::max<std::uint64_t>(block.size + std::min(read_in_order_, kMostBytesAhead), 1);
    std::optional<std::string> bytes = bucket_->read(piece_->key, block.offset, size);
    if (!bytes) return std::nullopt;
    fetched_ = std::move(*bytes);
    fetched_from_ = block.offset;
  }
  return std::string_view(fetched_).substr(block.offset - fetched_from_, block.size);
}

}  // namespace rota
