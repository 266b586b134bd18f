#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "storage/bucket.h"
#include "tests/simulation/seeded/replicas/stage.h"

namespace rota::replicas {

// A bucket that never fails, with the uploads that are still on their way to it.
class MemoryBucket : public Bucket {
 public:
  explicit MemoryBucket(Stage& stage) : stage_(stage) {}

  const std::string& url() const override { return url_; }
  std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) override;
  std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) override;
  bool create(const std::string& key, std::string_view bytes) override;
  void remove(const std::string& key) override;

  void create_later(const std::string& key, std::string_view bytes, Duration delay);
  // Without faults, all are due.
  void land_due_uploads();
  void land_uploads_to(const std::string& key);

  // Rises whenever an object comes or goes.
  std::uint64_t version() const { return version_; }

 private:
  struct Object {
    std::string bytes;
    Time created;
  };
  struct Upload {
    std::string key;
    std::string bytes;
    Monotonic::time_point due;
  };

  Stage& stage_;
  std::string url_ = "memory://bucket";
  std::map<std::string, Object> objects_;
  std::set<std::string> freed_;
  std::vector<Upload> uploads_;
  std::uint64_t version_ = 0;
};

}  // namespace rota::replicas
