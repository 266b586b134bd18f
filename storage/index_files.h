#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/log_view.h"

namespace rocksdb {
class SstFileReader;
class Status;
}  // namespace rocksdb

// The index says which frames mention a key. It is cut into segments, each a RocksDB table that is named for the last
// sequence number it covers. Every failure throws StorageError.

namespace rota {

struct IndexEntry {
  std::uint32_t key = 0;
  std::uint64_t seq = 0;  // The first of the frame.
  auto operator<=>(const IndexEntry&) const = default;
};

// Whatever else a segment keeps about its frames, by name.
using IndexSections = std::map<std::string, std::string>;

// In rising order.
std::vector<std::uint64_t> list_index_segments(const DataDirectory& directory);
std::vector<std::uint64_t> list_index_segments(const LogView& log);
std::filesystem::path index_segment_path(const DataDirectory& directory, std::uint64_t seq);

// `entries` are all those of the frames after `after` and up to `end`, each once.
void write_index_segment(const DataDirectory& directory, std::uint64_t after, const Link& end,
                         std::vector<IndexEntry> entries, const IndexSections& sections = {});

class BucketEnv;

class IndexSegment {
 public:
  // Also throws if it belongs to another history.
  IndexSegment(const LogView& log, std::uint64_t seq);
  ~IndexSegment();

  std::uint64_t after() const { return after_; }

  // In rising order.
  std::vector<std::uint64_t> find(std::uint32_t key) const;
  // Empty if there is none of that name.
  std::string section(std::string_view name) const;
  // Reads all of it against its checksums.
  void check() const;

 private:
  std::string value_of(const std::string& key) const;
  void require_read(const rocksdb::Status& status) const;

  std::unique_ptr<BucketEnv> env_;  // Null unless it lies in a bucket.
  std::unique_ptr<rocksdb::SstFileReader> table_;
  std::uint64_t after_ = 0;
};

}  // namespace rota
