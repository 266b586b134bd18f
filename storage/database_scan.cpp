#include <rocksdb/db.h>
#include <rocksdb/sst_file_reader.h>

#include "storage/bytes.h"
#include "storage/database.h"
#include "storage/rocksdb_options.h"

namespace rota {

Database::Scan::Scan(const Database& database) : database_(database), iterator_(database.db_->NewIterator({})) {}

Database::Scan::~Scan() = default;

std::optional<std::string_view> Database::Scan::at_or_before(std::uint64_t key) {
  iterator_->SeekForPrev(key_of(key));
  if (iterator_->Valid()) return iterator_->value().ToStringView();
  require(iterator_->status());
  return std::nullopt;
}

std::optional<std::string_view> Database::Scan::at(std::uint64_t key) {
  const std::string wanted = key_of(key);
  const auto is_there = [&] { return iterator_->Valid() && iterator_->key() == wanted; };
  if (iterator_->Valid()) iterator_->Next();
  if (!is_there() && iterator_->status().ok()) iterator_->Seek(wanted);
  if (is_there()) return iterator_->value().ToStringView();
  if (iterator_->status().ok()) return std::nullopt;
  return fetch_around_damage(wanted);
}

// Iterators and lookups both fail on damage in tables that do not hold the key, so this reads only the one that does.
// If none does, the record can only be in memory, where a lookup starts.
std::optional<std::string_view> Database::Scan::fetch_around_damage(const std::string& key) {
  if (!table_iterator_ || key > table_end_) open_table_with(key);
  if (!table_iterator_) {
    const rocksdb::Status status = database_.db_->Get({}, key, &fetched_);
    if (status.IsNotFound()) return std::nullopt;
    require(status);
    return fetched_;
  }
  table_iterator_->Seek(key);
  require(table_iterator_->status());
  if (!table_iterator_->Valid() || table_iterator_->key() != key) return std::nullopt;
  return table_iterator_->value().ToStringView();
}

void Database::Scan::open_table_with(const std::string& key) {
  table_iterator_.reset();
  std::vector<rocksdb::LiveFileMetaData> tables;
  database_.db_->GetLiveFilesMetaData(&tables);
  for (const rocksdb::LiveFileMetaData& table : tables) {
    if (key < table.smallestkey || key > table.largestkey) continue;
    table_ = std::make_unique<rocksdb::SstFileReader>(rocksdb_options());
    require(table_->Open(table.db_path + table.name));
    table_iterator_.reset(table_->NewIterator({}));
    table_end_ = table.largestkey;
    return;
  }
}

}  // namespace rota
