#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "storage/log_view.h"

namespace rota {

struct LogStoreOptions {
  std::string id = make_log_id({});  // For a new log.
  int format = kLogFormat;           // Likewise.
  bool sync = true;                  // Off, append() does not wait for the disk.
  rocksdb::Env* env = nullptr;       // Replaces the file system under RocksDB.
};

// The one writer of a data directory's frames. Unless it has to take up frames that a crash left past the head mark,
// it changes nothing in an existing directory before it is asked to write.
// One thread appends. Any thread may call view() and raise_format(), and one more drop_through().
class LogStore {
 public:
  // Creates or opens the directory, and locks it. Throws StorageError, which is a DamagedLog if the log does not reach
  // its head mark.
  explicit LogStore(const std::filesystem::path& root, LogStoreOptions options = {});
  // For a caller that has locked the directory already.
  LogStore(const std::filesystem::path& root, File lock, LogStoreOptions options = {});
  ~LogStore();

  // Up to the last frame appended. The store must outlive it.
  LogView view() const;
  Link head() const;

  // Durably, unless the log has that format or a higher one. It comes before the first byte of that format is written.
  void raise_format(int format = kLogFormat);

  // Raises the format to this release's. After a failure here, the store refuses every later frame.
  void append(std::uint64_t first_seq, std::uint64_t last_seq, std::int64_t time, std::string_view payload);

  // For another copy of this log. The frame must follow the head, and is durable and marked only after one of the next
  // two. The second also leaves the next open nothing to replay.
  void append_copy(const StoredFrame& frame);
  void sync_copies();
  void flush();

  // Makes `link` the base, and drops the frames up to it. `state` is what they led to. In an empty log, which is how a
  // copy starts, it also becomes the head.
  void drop_through(const Link& link, std::string_view state);

 private:
  void inspect();
  void start_writing();
  void put(const StoredFrame& frame, bool sync);
  void mark(const Link& head);

  LogStoreOptions options_;
  File lock_;
  Database::Tolerance tolerance_ = Database::Tolerance::CutRecord;
  bool failed_ = false;
  std::string buffer_;

  std::once_flag started_;  // The next two are set once writing has started.
  std::shared_ptr<Database> database_;
  std::optional<File> mark_;

  std::mutex format_mutex_;  // Held while the format is raised.

  mutable std::mutex view_mutex_;
  LogView view_;
};

}  // namespace rota
