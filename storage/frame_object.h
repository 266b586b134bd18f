#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "storage/chain.h"

// A run of frames as one object in a bucket: a sealed header, and blocks that can be fetched one by one.
// docs/log-format.md gives the bytes.

namespace rota {

struct FrameBlock {
  std::uint64_t last_seq = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct FrameObjectHeader {
  // Holds the header of any object, and all of a small one.
  static constexpr std::uint64_t kMostBytes = 64 * 1024;

  // `bytes` starts an object of this log. Throws NewerLog, or StorageError naming `url`.
  static FrameObjectHeader parse(std::string_view bytes, std::string_view log_id, const std::string& url);

  int format = 0;  // No frame up to `end` is of a higher one.
  std::uint64_t after = 0;
  Link end;
  std::vector<FrameBlock> blocks;  // At least one.
};

class FrameObjectWriter {
 public:
  // Frames come in order, with none left out.
  void add(const StoredFrame& frame);
  // About what the object would take.
  std::uint64_t size() const { return packed_.size(); }
  const Link& end() const { return header_.end; }

  // It needs a frame.
  std::string finish(std::string_view log_id, int format) &&;

 private:
  void pack_block();

  FrameObjectHeader header_;
  std::string block_;
  std::string packed_;
};

// The records of one block.
class UnpackedBlock {
 public:
  // Throws StorageError naming `url`.
  UnpackedBlock(std::string_view packed, const std::string& url);
  UnpackedBlock(const UnpackedBlock&) = delete;
  UnpackedBlock& operator=(const UnpackedBlock&) = delete;

  // The first that ends at `seq` or later. Empty if there is none.
  std::string_view record_holding(std::uint64_t seq) const;

 private:
  struct Entry {
    std::uint64_t last_seq;
    std::string_view record;
  };

  std::string bytes_;
  std::vector<Entry> entries_;
};

}  // namespace rota
