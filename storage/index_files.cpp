#include "storage/index_files.h"

#include <rocksdb/iterator.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>

#include <algorithm>

#include "storage/bytes.h"
#include "storage/rocksdb_options.h"

namespace rota {
namespace {

constexpr std::string_view kIndexExtension = "index";
// The range that the segment covers is stored under this key, which sorts after every entry's.
constexpr std::string_view kRangeKey = "range";

}  // namespace

std::vector<std::uint64_t> list_index_segments(const DataDirectory& directory) {
  return numbered_files(directory.index(), kIndexExtension);
}

std::filesystem::path index_segment_path(const DataDirectory& directory, std::uint64_t seq) {
  return numbered_file(directory.index(), seq, kIndexExtension);
}

void write_index_segment(const DataDirectory& directory, std::uint64_t after, const Link& end,
                         std::vector<IndexEntry> entries) {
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
  std::string range;
  put_number(range, after);
  put_link(range, end);
  require(table.Put(kRangeKey, range));
  require(table.Finish());
  rename_durably(draft_of(path), path);
}

IndexSegment::IndexSegment(const std::filesystem::path& path)
    : table_(std::make_unique<rocksdb::SstFileReader>(rocksdb_options())) {
  require(table_->Open(path));
  const std::unique_ptr<rocksdb::Iterator> iterator(table_->NewIterator({}));
  iterator->Seek(kRangeKey);
  require(iterator->status());
  if (!iterator->Valid() || iterator->value().size() != kNumberSize + kLinkSize) {
    throw StorageError(path.string() + " is not an index");
  }
  std::string_view range = iterator->value().ToStringView();
  after_ = take_number(range);
  end_ = take_link(range);
}

IndexSegment::~IndexSegment() = default;

std::vector<std::uint64_t> IndexSegment::find(std::uint32_t key) const {
  const std::string wanted = key_of(key);
  const std::unique_ptr<rocksdb::Iterator> iterator(table_->NewIterator({}));
  iterator->Seek(wanted);
  require(iterator->status());
  std::vector<std::uint64_t> seqs;
  if (!iterator->Valid() || iterator->key() != wanted) return seqs;
  for (std::string_view rest = iterator->value().ToStringView(); rest.size() >= kNumberSize;) {
    seqs.push_back(take_number(rest));
  }
  return seqs;
}

void IndexSegment::check() const { require(table_->VerifyChecksum()); }

}  // namespace rota
