#include <gtest/gtest.h>
#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <mutex>

#include "tests/storage/sample_frames.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

// Remembers how much of each file that RocksDB writes has been synced.
class SyncTracker : public rocksdb::FileSystemWrapper {
 public:
  SyncTracker() : FileSystemWrapper(FileSystem::Default()) {}
  const char* Name() const override { return "SyncTracker"; }

  rocksdb::IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewWritableFile(name, options, file, debug);
    if (status.ok()) *file = std::make_unique<TrackedFile>(std::move(*file), name, *this);
    return status;
  }

  // Copies the data directory as a power cut would leave it now.
  void cut_power(const fs::path& root, const fs::path& copy) {
    const std::scoped_lock lock(mutex_);
    copy_tree(root, copy);
    for (const auto& [name, size] : synced_) {
      const fs::path path = copy / fs::path(name).lexically_relative(root);
      if (fs::exists(path)) fs::resize_file(path, size);
    }
  }

 private:
  class TrackedFile : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    TrackedFile(std::unique_ptr<FSWritableFile> file, std::string name, SyncTracker& tracker)
        : FSWritableFileOwnerWrapper(std::move(file)), name_(std::move(name)), tracker_(tracker) {
      tracker_.note(name_, 0);
    }

    rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* debug) override {
      tracker_.note(name_, GetFileSize(options, debug));
      return target()->Sync(options, debug);
    }

   private:
    std::string name_;
    SyncTracker& tracker_;
  };

  void note(const std::string& name, std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    synced_[name] = size;
  }

  std::mutex mutex_;
  std::map<std::string, std::uint64_t> synced_;
};

struct PowerLoss : testing::Test {
  Scratch scratch;
  fs::path data = scratch / "data";
  fs::path after = scratch / "after";
  std::shared_ptr<SyncTracker> disk = std::make_shared<SyncTracker>();
  std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(disk);
};

TEST_F(PowerLoss, KeepsEveryCommittedFrame) {
  LogStore store(data, {.env = env.get()});
  append_samples(store, 50);
  disk->cut_power(data, after);
  EXPECT_EQ(read_samples(after), 500U);
  EXPECT_EQ(LogStore(after).head(), store.head());
}

TEST_F(PowerLoss, IsNoticedIfTheDiskDidNotKeepWhatItAcknowledged) {
  LogStore store(data, {.sync = false, .env = env.get()});
  append_samples(store, 20);
  store.flush();
  append_samples(store, 30);
  disk->cut_power(data, after);
  const std::string error = error_of<DamagedLog>([&] { LogStore{after}; });
  EXPECT_NE(error.find("damaged at sequence number 201:"), std::string::npos) << error;
}

TEST_F(PowerLoss, MayLeaveTheHeadMarkBehindUntilTheNextStart) {
  LogStore store(data, {.env = env.get()});
  append_samples(store, 20);
  const std::string old_mark = *read_if_present(data / "head");
  append_samples(store, 30);
  disk->cut_power(data, after);
  write_file(after / "head", old_mark);
  EXPECT_EQ(read_samples(after), 200U);
  EXPECT_EQ(LogStore(after).head(), store.head());
  EXPECT_EQ(read_samples(after), 500U);
}

TEST_F(PowerLoss, DropsOnlyATornLastRecord) {
  const std::vector<std::pair<const char*, void (*)(std::string&)>> tears{
      {"cut short", [](std::string& wal) { wal.resize(wal.size() - 50); }},
      {"ending in zeros", [](std::string& wal) { std::fill(wal.end() - 50, wal.end(), '\0'); }},
      {"garbled", [](std::string& wal) { ++wal[wal.size() - 50]; }}};
  LogStore store(data, {.env = env.get()});
  append_samples(store, 20);
  const std::string old_mark = *read_if_present(data / "head");
  append_samples(store, 1);
  for (const auto& [name, tear] : tears) {
    SCOPED_TRACE(name);
    const fs::path torn = scratch / name;
    disk->cut_power(data, torn);
    write_file(torn / "head", old_mark);
    std::string wal = *read_if_present(last_file(torn / "frames", ".log"));
    tear(wal);
    write_file(last_file(torn / "frames", ".log"), wal);

    EXPECT_EQ(read_samples(torn), 200U);
    LogStore restarted(torn);
    append_samples(restarted, 2);
    EXPECT_EQ(read_samples(torn), 220U);
  }
}

}  // namespace
}  // namespace rota
