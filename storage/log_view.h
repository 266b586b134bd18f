#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "storage/chain.h"
#include "storage/database.h"
#include "storage/directory.h"

namespace rota {

class Bucket;
class LogStore;
class PieceCatalog;

// A log from its base to one head, in a data directory or a bucket. It is a cheap value, and changes nothing there. A
// FrameCursor reads its frames. Whatever reads a bucket may also throw BucketError.
class LogView {
 public:
  // Up to the head mark, beside a writer that may be running. It throws only if the identity or the base is unusable:
  // other damage shows when a cursor gets there. It holds the base and the tables open, so it stays whole whatever
  // retention drops later.
  static LogView open(const DataDirectory& directory);

  // With the writer's present base and head.
  LogView refreshed() const;

  // Itself, unless it is a writer's, which would not show what has happened to the files since they were written.
  // Then it opens the directory, or throws StorageError if that would take descriptors that the writer needs.
  LogView from_disk() const;

  // The last frame in the database, which can be past the head. Unset if there is none. Throws StorageError.
  std::optional<Link> last_stored() const;

  // Throws DamagedLog if the head mark could not be read, so that frames may be missing after `head`.
  void require_known_head() const;

  // Its path or URL.
  std::string name() const;

  DataDirectory directory;  // In a bucket its root is empty, so that its paths are keys.
  std::string id;
  int format = kLogFormat;  // No frame up to `head` is of a higher one.
  Link base;
  std::shared_ptr<const File> base_file;  // Null if nothing was dropped.
  Link head;
  std::shared_ptr<const Database> database;  // Null if there is none, or if it cannot be opened.
  std::string database_fault;                // Why it cannot.
  std::string head_fault;                    // Why the head mark could not be read.
  const LogStore* writer = nullptr;          // Set if the database is shared with a writer in this process.
  std::shared_ptr<Bucket> bucket;            // These two are set in place of the files and the database.
  std::shared_ptr<PieceCatalog> catalog;
  std::uint64_t first_copy_end = 0;  // How far the log went when a bucket began to get it.
};

// Gives the view the base that its directory has now, or the origin if nothing was dropped. Throws DamagedLog.
void open_base(LogView& view);

// Unset before the first commit. Throws StorageError.
std::optional<Link> read_head_mark(const DataDirectory& directory, std::string_view log_id);

// Replaces the view's database with a newly opened one, which puts up with `least` damage, or more if it has to.
void reopen_database(LogView& view, Database::Tolerance least = Database::Tolerance::CutRecord);

}  // namespace rota
