#include "storage/frame_object.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>

#include "storage/bytes.h"
#include "storage/directory.h"
#include "storage/errors.h"

namespace rota {
namespace {

constexpr std::string_view kObjectMagic = "rotafrms";
constexpr std::size_t kFixedHeaderSize = kObjectMagic.size() + kLogIdSize + kLinkSize + 3 * kNumberSize;
constexpr std::size_t kPairSize = 2 * kNumberSize;
constexpr std::size_t kMostBlocks = (FrameObjectHeader::kMostBytes - kFixedHeaderSize - sizeof(Hash)) / kPairSize;
// A reader who wants one frame fetches and unpacks this much.
constexpr std::size_t kBlockBytes = 256 * 1024;
// However well the frames compress, the header then has room for their blocks.
constexpr std::size_t kBlocksPerDoubling = 512;
// Far above any frame. A damaged size must not take all memory.
constexpr std::size_t kMostBlockBytes = std::size_t{1} << 30U;
constexpr int kPackingLevel = 1;

}  // namespace

FrameObjectHeader FrameObjectHeader::parse(std::string_view bytes, std::string_view log_id, const std::string& url) {
  const auto damaged = [&] { return StorageError(url + " does not match its checksum"); };
  if (!bytes.starts_with(kObjectMagic) || bytes.size() < kFixedHeaderSize) throw damaged();
  std::string_view rest = bytes.substr(kObjectMagic.size());
  const std::uint64_t count = take_number(rest);
  const std::size_t size = kFixedHeaderSize + std::min<std::uint64_t>(count, kMostBlocks) * kPairSize + sizeof(Hash);
  if (count == 0 || count > kMostBlocks || !is_sealed(bytes.substr(0, size), size - sizeof(Hash))) throw damaged();

  const std::uint64_t format = take_number(rest);
  if (format > kLogFormat) {
    throw NewerLog(url, fmt::format("has format {}, and this release reads format {}", format, kLogFormat));
  }
  if (!rest.starts_with(log_id)) throw StorageError(url + " belongs to another log");
  rest.remove_prefix(kLogIdSize);
  FrameObjectHeader header{static_cast<int>(format), take_number(rest), take_link(rest)};
  for (std::uint64_t offset = size; header.blocks.size() < count; offset += header.blocks.back().size) {
    header.blocks.push_back({take_number(rest), offset, take_number(rest)});
  }
  if (header.end.seq <= header.after || header.blocks.back().last_seq != header.end.seq) throw damaged();
  return header;
}

void FrameObjectWriter::add(const StoredFrame& frame) {
  if (header_.end.seq == 0) header_.after = frame.previous_seq;
  header_.end = frame.end;
  put_number(block_, frame.end.seq);
  put_number(block_, frame.record.size());
  block_ += frame.record;
  if (block_.size() >= kBlockBytes << (header_.blocks.size() / kBlocksPerDoubling)) pack_block();
}

void FrameObjectWriter::pack_block() {
  const std::size_t offset = packed_.size();
  const std::size_t room = ZSTD_compressBound(block_.size());
  packed_.resize(offset + room);
  const std::size_t size = ZSTD_compress(&packed_[offset], room, block_.data(), block_.size(), kPackingLevel);
  if (ZSTD_isError(size) != 0) throw StorageError(fmt::format("cannot compress frames: {}", ZSTD_getErrorName(size)));
  packed_.resize(offset + size);
  header_.blocks.push_back({.last_seq = header_.end.seq, .size = size});
  block_.clear();
}

std::string FrameObjectWriter::finish(std::string_view log_id, int format) && {
  if (!block_.empty()) pack_block();
  if (header_.blocks.size() > kMostBlocks) throw StorageError("there are too many frames for one object");
  std::string bytes(kObjectMagic);
  put_number(bytes, header_.blocks.size());
  put_number(bytes, static_cast<std::uint64_t>(format));
  bytes += log_id;
  put_number(bytes, header_.after);
  put_link(bytes, header_.end);
  for (const FrameBlock& block : header_.blocks) {
    put_number(bytes, block.last_seq);
    put_number(bytes, block.size);
  }
  put_seal(bytes);
  bytes += packed_;
  return bytes;
}

UnpackedBlock::UnpackedBlock(std::string_view packed, const std::string& url) {
  const auto damaged = [&] { return StorageError(url + " has a block that cannot be unpacked"); };
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMostBlockBytes) throw damaged();
  bytes_.resize(size);
  if (ZSTD_decompress(bytes_.data(), bytes_.size(), packed.data(), packed.size()) != size) throw damaged();
  for (std::string_view rest = bytes_; rest.size() >= kPairSize; rest.remove_prefix(entries_.back().record.size())) {
    const std::uint64_t last_seq = take_number(rest);
    const std::uint64_t length = take_number(rest);
    entries_.push_back({last_seq, rest.substr(0, length)});
  }
}

std::string_view UnpackedBlock::record_holding(std::uint64_t seq) const {
  const auto found = std::ranges::lower_bound(entries_, seq, {}, &Entry::last_seq);
  return found == entries_.end() ? std::string_view() : found->record;
}

}  // namespace rota
