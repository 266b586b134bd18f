#include "storage/bucket_env.h"

#include <algorithm>
#include <filesystem>

#include "storage/errors.h"

namespace rota {
namespace {

// A table is opened by many small reads of its end, which this many bytes serve at once.
constexpr std::uint64_t kFewestFetchedBytes = 64 * 1024;

}  // namespace

class BucketEnv::Table : public rocksdb::RandomAccessFile {
 public:
  explicit Table(BucketEnv& env) : env_(env) {}

  rocksdb::Status Read(std::uint64_t offset, std::size_t size, rocksdb::Slice* result, char* scratch) const override {
    try {
      *result = {scratch, env_.fetch(offset, size).copy(scratch, size)};
      return rocksdb::Status::OK();
    } catch (const BucketError& error) {
      env_.failure_ = std::current_exception();
      return rocksdb::Status::IOError(error.what());
    }
  }

 private:
  BucketEnv& env_;
};

BucketEnv::BucketEnv(std::shared_ptr<Bucket> bucket, std::string key)
    : EnvWrapper(rocksdb::Env::Default()), bucket_(std::move(bucket)), key_(std::move(key)) {
  const std::filesystem::path path(key_);
  const std::vector<ListedObject> found = bucket_->list(path.parent_path(), path.stem(), 1);
  if (found.empty() || found.front().name != path.filename()) throw StorageError("it is missing");
  size_ = found.front().size;
}

rocksdb::Status BucketEnv::GetFileSize(const std::string& /*name*/, std::uint64_t* size) {
  *size = size_;
  return rocksdb::Status::OK();
}

rocksdb::Status BucketEnv::NewRandomAccessFile(const std::string& /*name*/,
                                               std::unique_ptr<rocksdb::RandomAccessFile>* file,
                                               const rocksdb::EnvOptions& /*options*/) {
  *file = std::make_unique<Table>(*this);
  return rocksdb::Status::OK();
}

void BucketEnv::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::string_view BucketEnv::fetch(std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t end = std::min(offset + size, size_);
  if (offset >= end) return {};
  if (offset < fetched_from_ || end > fetched_from_ + fetched_.size()) {
    const std::uint64_t from = std::min(offset, size_ - std::min(size_, kFewestFetchedBytes));
    fetched_ = bucket_->read(key_, from, std::max(end - from, kFewestFetchedBytes)).value_or("");
    fetched_from_ = from;
  }
  return std::string_view(fetched_).substr(std::min<std::uint64_t>(offset - fetched_from_, fetched_.size()), size);
}

}  // namespace rota
