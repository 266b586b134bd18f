#include "storage/buckets/directory_bucket.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "storage/directory.h"
#include "storage/errors.h"
#include "storage/files.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftsFolder = ".drafts";
constexpr std::chrono::hours kLongestDraftLife{1};
// Short enough for a stop to be prompt.
constexpr std::size_t kDraftBytesPerSync = 4 << 20;

// A file with a name that no other machine picks, like a log's id, for as long as this lives.
class Draft {
 public:
  explicit Draft(const fs::path& folder) : path_(folder / make_log_id({})) {}
  Draft(const Draft&) = delete;
  ~Draft() {
    std::error_code left_for_the_next_sweep;
    fs::remove(path_, left_for_the_next_sweep);
  }

  const fs::path& path() const { return path_; }

  // Removes what crashes left beside it. Its own time stands for now, since the server's clock may differ from ours.
  void sweep() const {
    const fs::file_time_type limit = fs::last_write_time(path_) - kLongestDraftLife;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_.parent_path())) {
      std::error_code error;
      if (entry.last_write_time(error) < limit && !error) fs::remove(entry.path(), error);
    }
  }

  bool link_as(const fs::path& target) const {
    std::error_code error;
    fs::create_hard_link(path_, target, error);
    // Over NFS, a link whose reply was lost is sent again, and then fails though it was made.
    if (std::error_code absent; !error || fs::equivalent(path_, target, absent)) return true;
    if (error == std::errc::file_exists) return false;
    throw fs::filesystem_error("link", target, error);
  }

 private:
  fs::path path_;
};

// Opening a folder also makes an NFS client drop what it remembers of names that were missing there.
bool refresh_folder(const fs::path& folder) { return open_if_present(folder).has_value(); }

std::optional<ListedObject> describe_file(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    const std::error_code error(errno, std::generic_category());
    if (error == std::errc::no_such_file_or_directory) return std::nullopt;
    throw fs::filesystem_error("stat", path, error);
  }
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return ListedObject{path.filename(), static_cast<std::uint64_t>(status.st_size),
                      status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000};
}

struct BucketRoot {
  fs::path path;
  std::string url;
  std::atomic<bool> was_seen = false;
};

class DirectoryBucket : public Bucket {
 public:
  DirectoryBucket(std::shared_ptr<BucketRoot> root, std::stop_token stop)
      : root_(std::move(root)), stop_(std::move(stop)) {}

  const std::string& url() const override { return root_->url; }

  std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) override {
    return guarded([&]() -> std::optional<std::string> {
      const fs::path path = root_->path / key;
      if (!refresh_folder(path.parent_path())) return std::nullopt;
      const std::optional<File> file = open_if_present(path);
      if (!file) return std::nullopt;
      const std::uint64_t end = file->size();
      return offset < end ? file->read_at(offset, std::min(size, end - offset)) : "";
    });
  }

  std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) override {
    return guarded([&] {
      std::vector<ListedObject> objects;
      const fs::path path = root_->path / folder;
      if (!fs::exists(path)) return objects;
      std::vector<std::string> names;
      for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
        // Hidden files are other programs', such as those that NFS keeps for a reader of a removed file.
        std::string name = entry.path().filename();
        if (name > after && !name.starts_with('.')) names.push_back(std::move(name));
      }
      std::ranges::sort(names);
      for (const std::string& name : names) {
        if (objects.size() == most) break;
        if (std::optional<ListedObject> object = describe_file(path / name)) objects.push_back(*std::move(object));
      }
      return objects;
    });
  }

  bool create(const std::string& key, std::string_view bytes) override {
    return guarded([&] {
      const fs::path target = root_->path / key;
      make_folders(key);
      make_directory(root_->path / kDraftsFolder);
      const Draft draft(root_->path / kDraftsFolder);
      File(draft.path(), O_WRONLY | O_CREAT | O_EXCL).write_synced(bytes, kDraftBytesPerSync, [this] { check_stop(); });
      draft.sweep();
      const bool is_ours = draft.link_as(target);
      // Also if the key was taken: that may be by an earlier try, which failed before this.
      File(target.parent_path(), O_RDONLY | O_DIRECTORY).sync();
      return is_ours;
    });
  }

  void remove(const std::string& key) override {
    guarded([&] { return fs::remove(root_->path / key); });
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw BucketError(fmt::format("{}: {}", url(), cause)); }

  void check_stop() const {
    if (stop_.stop_requested()) fail("the request was stopped");
  }

  void check_root() const {
    const bool was_seen = root_->was_seen;
    const fs::path parent = root_->path.parent_path();
    const fs::file_status status = fs::status(root_->path);
    if (fs::is_directory(status)) {
      root_->was_seen = true;
    } else if (fs::exists(status) || fs::is_symlink(root_->path)) {
      fail("it is neither a directory nor a link to one");
    } else if (was_seen) {
      fail("the directory is gone; is its file system mounted?");
    } else if (!fs::is_directory(parent)) {
      fail(fmt::format("there is no directory {}; is its file system mounted?", parent.string()));
    }
  }

  template <typename Action>
  std::invoke_result_t<Action> guarded(const Action& action) const {
    check_stop();
    try {
      check_root();
      auto result = action();
      // What seemed missing may have been so only because the share went away meanwhile.
      check_root();
      return result;
    } catch (const StorageError& error) {
      fail(error.what());
    } catch (const fs::filesystem_error& error) {
      const fs::path& path = error.path1().empty() ? root_->path : error.path1();
      fail(fmt::format("cannot use {}: {}", path.string(), error.code().message()));
    }
  }

  // One by one, so that each gets a data directory's mode.
  void make_folders(const fs::path& key) const {
    fs::path folder = root_->path;
    make_directory(folder);
    for (const fs::path& part : key.parent_path()) make_directory(folder /= part);
  }

  std::shared_ptr<BucketRoot> root_;
  std::stop_token stop_;
};

}  // namespace

BucketOpener directory_bucket(const fs::path& root) {
  const auto shared = std::make_shared<BucketRoot>();
  shared->path = root;
  shared->url = "file://" + root.string();
  return [shared](std::stop_token stop) { return std::make_shared<DirectoryBucket>(shared, std::move(stop)); };
}

}  // namespace rota
