#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "storage/chain.h"
#include "storage/directory.h"

namespace rocksdb {
class SstFileReader;
}

// The index says which frames mention a key. It is cut into segments, each a RocksDB table that is named for the last
// sequence number it covers. Every failure throws StorageError.

namespace rota {

struct IndexEntry {
  std::uint32_t key = 0;
  std::uint64_t seq = 0;  // The first of the frame.
  auto operator<=>(const IndexEntry&) const = default;
};

// In rising order.
std::vector<std::uint64_t> list_index_segments(const DataDirectory& directory);
std::filesystem::path index_segment_path(const DataDirectory& directory, std::uint64_t seq);

// `entries` are all those of the frames after `after` and up to `end`, each once.
void write_index_segment(const DataDirectory& directory, std::uint64_t after, const Link& end,
                         std::vector<IndexEntry> entries);

class IndexSegment {
 public:
  explicit IndexSegment(const std::filesystem::path& path);
  ~IndexSegment();

  std::uint64_t after() const { return after_; }
  const Link& end() const { return end_; }

  // In rising order.
  std::vector<std::uint64_t> find(std::uint32_t key) const;
  // Reads all of it against its checksums.
  void check() const;

 private:
  std::unique_ptr<rocksdb::SstFileReader> table_;
  std::uint64_t after_ = 0;
  Link end_;
};

}  // namespace rota
