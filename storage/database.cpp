#include "storage/database.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/table.h>

#include "storage/bytes.h"
#include "storage/descriptors.h"
#include "storage/errors.h"
#include "storage/files.h"
#include "storage/rocksdb_options.h"

namespace rota {
namespace {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = 1024 * kKiB;

// RocksDB's own logger writes into the directory, even for a reader, and aborts on a full disk. Whatever goes wrong
// also comes back as a status.
class SilentLogger : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

}  // namespace

rocksdb::Options rocksdb_options() {
  rocksdb::BlockBasedTableOptions tables;
  tables.format_version = 5;
  tables.block_size = 32 * kKiB;
  tables.block_cache = rocksdb::NewLRUCache(8 * kMiB, 0);
  tables.cache_index_and_filter_blocks = true;

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  options.info_log = std::make_shared<SilentLogger>();
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.track_and_verify_wals_in_manifest = true;
  options.allow_fallocate = false;
  options.db_host_id.clear();
  options.write_buffer_size = 8 * kMiB;
  options.max_write_buffer_number = 3;
  options.max_total_wal_size = 32 * kMiB;
  options.max_manifest_file_size = 4 * kMiB;
  options.max_file_opening_threads = 1;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // Keys only rise, so with one codec RocksDB would move each small table down as it is, and never merge any.
  options.compression = rocksdb::kZSTD;
  options.compression_per_level = {rocksdb::kLZ4Compression, rocksdb::kZSTD};
  options.level0_file_num_compaction_trigger = 16;
  options.level0_slowdown_writes_trigger = 64;
  options.level0_stop_writes_trigger = 128;
  return options;
}

void require(const rocksdb::Status& status) {
  if (!status.ok()) throw StorageError(status.ToString());
}

void Database::create(const std::filesystem::path& path) {
  const std::filesystem::path draft = draft_of(path);
  std::filesystem::remove_all(draft);
  make_directory(draft);
  rocksdb::Options options = rocksdb_options();
  options.create_if_missing = true;
  rocksdb::DB* db = nullptr;
  require(rocksdb::DB::Open(options, draft, &db));
  require(std::unique_ptr<rocksdb::DB>(db)->Close());
  rename_durably(draft, path);
}

void Database::salvage(const std::filesystem::path& path) { require(rocksdb::RepairDB(path, rocksdb_options())); }

Database::Database(const std::filesystem::path& path, Access access, Tolerance tolerance, rocksdb::Env* env) {
  rocksdb::Options options = rocksdb_options();
  if (env != nullptr) options.env = env;
  if (tolerance != Tolerance::CutRecord) options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  if (tolerance == Tolerance::Anything) options.paranoid_checks = false;
  if (access == Access::Write || tolerance == Tolerance::Anything) {
    options.max_open_files = static_cast<int>(share_descriptors().cached_tables);
    // Each shard would round its part of that number up.
    options.table_cache_numshardbits = 0;
  } else {
    // A reader holds every table open, so that the writer cannot delete one from under it.
    raise_descriptor_limit();
  }

  rocksdb::DB* db = nullptr;
  switch (access) {
    case Access::Write:
      require(rocksdb::DB::Open(options, path, &db));
      break;
    case Access::ReadAlone:
      require(rocksdb::DB::OpenForReadOnly(options, path, &db));
      break;
    case Access::ReadBesideWriter:
      // The second path would only hold RocksDB's own log.
      require(rocksdb::DB::OpenAsSecondary(options, path, path, &db));
      break;
  }
  db_.reset(db);
  if (access == Access::ReadBesideWriter) require(db_->TryCatchUpWithPrimary());
}

Database::~Database() = default;

bool Database::catch_up() const { return db_->TryCatchUpWithPrimary().ok(); }

void Database::put(std::uint64_t key, std::string_view record, bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  require(db_->Put(options, key_of(key), record));
}

void Database::sync() { require(db_->SyncWAL()); }

void Database::flush() { require(db_->Flush({})); }

void Database::drop_before(std::uint64_t key) {
  const std::string first = key_of(0);
  const std::string last = key_of(key - 1);
  require(db_->DeleteRange({}, db_->DefaultColumnFamily(), first, key_of(key)));
  const rocksdb::Slice from = first;
  const rocksdb::Slice to = last;
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  require(db_->CompactRange(options, &from, &to));
}

}  // namespace rota
