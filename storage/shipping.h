#pragma once

#include <filesystem>
#include <memory>
#include <set>

#include "storage/bucket.h"
#include "storage/copy.h"

// Copying a log into a bucket. Each step may be tried again after a failure, and by several writers at once.

namespace rota {

// The store lets one create overwrite another, so two writers could both extend the log.
class UnfitStore : public StorageError {
 public:
  using StorageError::StorageError;
};

// Throws UnfitStore.
void require_conditional_create(Bucket& bucket);

// The bucket's log, which need not be the source's. If it has none, it gets an empty one that starts where the source
// does.
LogView open_or_begin_shipped_log(const std::shared_ptr<Bucket>& bucket, const LogView& source);

// Uploads frames that follow the head of `shipped` as one piece, and returns the bucket's log after that. The source
// must have some. Throws OtherHistory if another writer has got there first.
LogView ship_piece(const LogView& source, LogView shipped);

// Uploads snapshots and index segments that the bucket lacks.
class CacheShipper {
 public:
  // Those up to the head of `shipped`, which must be the source's history.
  void ship(const LogView& source, const LogView& shipped);

 private:
  bool has(const LogView& shipped, const std::filesystem::path& key);

  std::set<std::filesystem::path> present_;
};

// Like copy_log(), up to the source's head.
LogView copy_log_to_bucket(const LogView& source, const std::shared_ptr<Bucket>& bucket, const CopyProgress& progress);

}  // namespace rota
