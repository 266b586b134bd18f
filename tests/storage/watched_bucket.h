#pragma once

#include <atomic>
#include <filesystem>

#include "storage/buckets/open_bucket.h"

namespace rota {

// A bucket in a directory, whose use a test counts and disturbs.
class WatchedBucket : public Bucket {
 public:
  explicit WatchedBucket(const std::filesystem::path& root) : real_(bucket_at("file://" + root.string())({})) {}

  const std::string& url() const override { return real_->url(); }

  std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) override {
    require_presence();
    std::optional<std::string> bytes = real_->read(key, offset, size);
    bytes_read += bytes.value_or("").size();
    return bytes;
  }

  std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) override {
    require_presence();
    return real_->list(folder, after, most);
  }

  bool create(const std::string& key, std::string_view bytes) override {
    require_presence();
    if (overwrites) real_->remove(key);
    const bool is_new = real_->create(key, bytes);
    ++creates;
    if (loses_replies) throw BucketError("the reply is lost");
    return is_new;
  }

  void remove(const std::string& key) override {
    require_presence();
    if (refuses_deletes) throw BucketError("the object is locked");
    real_->remove(key);
  }

  std::size_t count(const std::string& folder) { return real_->list(folder, "", kAll).size(); }

  bool is_away = false;
  bool loses_replies = false;
  bool refuses_deletes = false;
  bool overwrites = false;
  int creates = 0;
  std::atomic<std::uint64_t> bytes_read = 0;

 private:
  void require_presence() const {
    if (is_away) throw BucketError("the bucket is away");
  }

  std::shared_ptr<Bucket> real_;
};

}  // namespace rota
