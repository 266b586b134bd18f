#pragma once

#include <rocksdb/env.h>

#include <exception>
#include <memory>
#include <string>

#include "storage/bucket.h"

namespace rota {

// Shows RocksDB one object as a table file, of which only what is read gets fetched. For one thread at a time.
class BucketEnv : public rocksdb::EnvWrapper {
 public:
  // Throws StorageError if there is no such object.
  BucketEnv(std::shared_ptr<Bucket> bucket, std::string key);

  rocksdb::Status GetFileSize(const std::string& name, std::uint64_t* size) override;
  rocksdb::Status NewRandomAccessFile(const std::string& name, std::unique_ptr<rocksdb::RandomAccessFile>* file,
                                      const rocksdb::EnvOptions& options) override;

  // No exception may pass through RocksDB, so a BucketError waits here.
  void rethrow_failure() const;

 private:
  class Table;
  std::string_view fetch(std::uint64_t offset, std::uint64_t size);

  std::shared_ptr<Bucket> bucket_;
  std::string key_;
  std::uint64_t size_ = 0;
  std::uint64_t fetched_from_ = 0;
  std::string fetched_;
  std::exception_ptr failure_;
};

}  // namespace rota
