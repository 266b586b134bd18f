#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace rota {

// The store did not answer, or refused. That says nothing of what it holds, so this is no StorageError. The message
// names the bucket and the cause, and never a secret.
class BucketError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ListedObject {
  std::string name;  // Within its folder.
  std::uint64_t size = 0;
  std::int64_t created = 0;  // Unix milliseconds, by the store's clock.
};

// Objects that never change, under keys such as "frames/00000000000000000042". Any thread may use it. Every failure
// throws BucketError.
class Bucket {
 public:
  static constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();

  virtual ~Bucket() = default;

  // Without a closing slash.
  virtual const std::string& url() const = 0;
  std::string url_of(std::string_view key) const { return url() + "/" + std::string(key); }

  // Unset if there is no such object. Fewer bytes if it ends before. `size` is not 0.
  virtual std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) = 0;
  std::optional<std::string> read_all(const std::string& key) { return read(key, 0, kAll); }

  // The objects that lie directly in `folder` and whose names sort after `after`: the first `most`, in order.
  virtual std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) = 0;

  // Whole and durable, or not at all. False if the key is taken, perhaps by an earlier try of this very call. After a
  // failure, the object may exist or may yet appear.
  virtual bool create(const std::string& key, std::string_view bytes) = 0;

  // A missing object is no failure.
  virtual void remove(const std::string& key) = 0;
};

// Makes a handle on one bucket, cheaply. Once `stop` is requested, the handle's calls fail promptly.
using BucketOpener = std::function<std::shared_ptr<Bucket>(std::stop_token stop)>;

}  // namespace rota
