#include "storage/index_files.h"

#include <rocksdb/iterator.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>

#include <algorithm>

#include "storage/bucket_env.h"
#include "storage/bytes.h"
#include "storage/frame_cursor.h"
#include "storage/log_files.h"
#include "storage/rocksdb_options.h"

namespace rota {
namespace {

constexpr std::string_view kIndexExtension = "index";
// The range that the segment covers is stored under this key, which sorts after every entry's.
constexpr std::string_view kRangeKey = "range";
// Sections sort between the two.
constexpr std::string_view kSectionPrefix = "chapter ";

std::string section_key(std::string_view name) { return std::string(kSectionPrefix).append(name); }

}  // namespace

std::vector<std::uint64_t> list_index_segments(const DataDirectory& directory) {
  return numbered_files(directory.index(), kIndexExtension);
}

std::vector<std::uint64_t> list_index_segments(const LogView& log) {
  return numbered_log_files(log, log.directory.index(), kIndexExtension);
}

std::filesystem::path index_segment_path(const DataDirectory& directory, std::uint64_t seq) {
  return numbered_file(directory.index(), seq, kIndexExtension);
}

void write_index_segment(const DataDirectory& directory, std::uint64_t after, const Link& end,
                         std::vector<IndexEntry> entries, const IndexSections& sections) {
  make_directory(directory.index());
  remove_drafts(directory.index());
  const std::filesystem::path path = index_segment_path(directory, end.seq);
  rocksdb::SstFileWriter table({}, rocksdb_options());
  require(table.Open(draft_of(path)));

  std::ranges::sort(entries);
  for (auto entry = entries.begin(); entry != entries.end();) {
    const std::uint32_t key = entry->key;
    std::string seqs;
    for (; entry != entries.end() && entry->key == key; ++entry) put_number(seqs, entry->seq);
    require(table.Put(key_of(key), seqs));
  }
  for (const auto& [name, bytes] : sections) require(table.Put(section_key(name), bytes));
  std::string range;
  put_number(range, after);
  put_link(range, end);
  require(table.Put(kRangeKey, range));
  require(table.Finish());
  rename_durably(draft_of(path), path);
}

IndexSegment::IndexSegment(const LogView& log, std::uint64_t seq) {
  const std::filesystem::path path = index_segment_path(log.directory, seq);
  rocksdb::Options options = rocksdb_options();
  if (log.bucket) options.env = (env_ = std::make_unique<BucketEnv>(log.bucket, path)).get();
  table_ = std::make_unique<rocksdb::SstFileReader>(options);
  require_read(table_->Open(path));
  const std::string stored = value_of(std::string(kRangeKey));
  if (stored.size() != kNumberSize + kLinkSize) throw StorageError("it is not an index");
  std::string_view range = stored;
  after_ = take_number(range);
  if (take_link(range) != link_at(log, seq)) throw StorageError("it belongs to another history");
}

IndexSegment::~IndexSegment() = default;

std::string IndexSegment::value_of(const std::string& key) const {
  const std::unique_ptr<rocksdb::Iterator> iterator(table_->NewIterator({}));
  iterator->Seek(key);
  require_read(iterator->status());
  return iterator->Valid() && iterator->key() == key ? iterator->value().ToString() : "";
}

std::vector<std::uint64_t> IndexSegment::find(std::uint32_t key) const {
  const std::string stored = value_of(key_of(key));
  std::vector<std::uint64_t> seqs;
  for (std::string_view rest = stored; rest.size() >= kNumberSize;) seqs.push_back(take_number(rest));
  return seqs;
}

std::string IndexSegment::section(std::string_view name) const { return value_of(section_key(name)); }

void IndexSegment::check() const { require_read(table_->VerifyChecksum()); }

void IndexSegment::require_read(const rocksdb::Status& status) const {
  if (env_) env_->rethrow_failure();
  require(status);
}

}  // namespace rota
