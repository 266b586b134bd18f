#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "storage/frame_scan.h"

namespace rocksdb {
class DB;
class Env;
class Iterator;
class SstFileReader;
}  // namespace rocksdb

namespace rota {

// Records by number, in RocksDB. It cannot tell whether any were lost: the chain and the head mark do that.
// Every failure throws StorageError. Any thread may use it.
class Database {
 public:
  enum class Access : std::uint8_t {
    Write,
    ReadAlone,        // No writer is running. It finds exactly what Write would.
    ReadBesideWriter  // May miss records, in a race with the writer that opening it again wins.
  };
  // How much damage opening puts up with.
  enum class Tolerance : std::uint8_t {
    CutRecord,    // What a killed process leaves.
    GarbledTail,  // What a power cut can leave. It silently drops all that follows a bad record.
    Anything      // Only for reading what is left.
  };

  // The database must outlive it.
  class Scan : public FrameScan {
   public:
    explicit Scan(const Database& database);
    ~Scan() override;

    std::optional<std::string_view> at_or_before(std::uint64_t key) override;
    std::optional<std::string_view> at(std::uint64_t key) override;

   private:
    std::optional<std::string_view> fetch_around_damage(const std::string& key);
    void open_table_with(const std::string& key);

    const Database& database_;
    std::unique_ptr<rocksdb::Iterator> iterator_;

    // Only in a damaged database.
    std::string fetched_;
    std::unique_ptr<rocksdb::SstFileReader> table_;
    std::unique_ptr<rocksdb::Iterator> table_iterator_;
    std::string table_end_;
  };

  // After a crash at any moment, `path` is missing or a whole, empty database.
  static void create(const std::filesystem::path& path);
  // Rebuilds the list of files from the files themselves, and sets aside what cannot be read. Use it on a copy.
  static void salvage(const std::filesystem::path& path);

  // `env` replaces the file system, if it is given, and must outlive the database.
  Database(const std::filesystem::path& path, Access access, Tolerance tolerance, rocksdb::Env* env = nullptr);
  ~Database();

  // For ReadBesideWriter: takes in what was written since. Returns false if it must be opened again instead.
  bool catch_up() const;

  void put(std::uint64_t key, std::string_view record, bool sync);
  // Makes every record durable.
  void sync();
  // Does that, and leaves the next open nothing to replay.
  void flush();
  // Frees the disk that they take.
  void drop_before(std::uint64_t key);

 private:
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace rota
