#pragma once

#include <string>

#include "storage/bucket.h"

namespace rota {

// Stands in for a bucket that is known not to answer, so that nobody waits for it.
class AbsentBucket : public Bucket {
 public:
  AbsentBucket(std::string url, std::string cause) : url_(std::move(url)), cause_(std::move(cause)) {}

  const std::string& url() const override { return url_; }
  std::optional<std::string> read(const std::string& /*key*/, std::uint64_t /*offset*/,
                                  std::uint64_t /*size*/) override {
    throw BucketError(cause_);
  }
  std::vector<ListedObject> list(const std::string& /*folder*/, const std::string& /*after*/,
                                 std::uint64_t /*most*/) override {
    throw BucketError(cause_);
  }
  bool create(const std::string& /*key*/, std::string_view /*bytes*/) override { throw BucketError(cause_); }
  void remove(const std::string& /*key*/) override { throw BucketError(cause_); }

 private:
  std::string url_;
  std::string cause_;
};

}  // namespace rota
