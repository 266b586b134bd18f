#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "storage/errors.h"
#include "storage/files.h"

namespace rota {

inline constexpr int kLogFormat = 2;           // What this release writes. It reads every lower one too.
inline constexpr std::size_t kLogIdSize = 32;  // Hexadecimal digits.

// Folders "NAME-N" in a data directory, which hold a log that is no longer its own.
inline constexpr std::string_view kDamagedName = "damaged";
inline constexpr std::string_view kSetAsideName = "set-aside";

// Equal seeds give equal ids, and an empty seed gives a random one.
std::string make_log_id(std::string_view seed);

struct LogIdentity {
  std::string id;
  int format = kLogFormat;
};

// Where everything in a data directory lies. docs/log-format.md describes each file.
class DataDirectory {
 public:
  explicit DataDirectory(std::filesystem::path root) : root_(std::move(root)) {}

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path identity() const { return root_ / "identity"; }
  std::filesystem::path head() const { return root_ / "head"; }
  std::filesystem::path base() const { return root_ / "base"; }
  std::filesystem::path frames() const { return root_ / "frames"; }
  std::filesystem::path snapshots() const { return root_ / "snapshots"; }
  std::filesystem::path index() const { return root_ / "index"; }
  std::filesystem::path event_ids() const { return root_ / "event-ids"; }
  std::filesystem::path presence() const { return root_ / "present-at"; }
  std::filesystem::path writer() const { return root_ / "writer"; }
  // Exists only while a repair swaps its result in.
  std::filesystem::path repaired() const { return root_ / "repaired"; }

  // What makes up the log and its caches.
  std::vector<std::filesystem::path> parts() const;
  std::uint64_t size() const;

  // Held by whoever writes. It leaves no trace on disk. Throws StorageError if someone else has it.
  File lock() const;
  File create_and_lock() const;
  bool is_locked() const;

  // Whether it holds nothing, except logs that were moved out of the way, and what a new file system or an interrupted
  // write_identity() leaves.
  bool is_unused() const;
  void write_identity(const LogIdentity& log) const;
  // Its id is empty if the first write_identity() was interrupted. Throws StorageError unless this release can use the
  // directory.
  LogIdentity read_identity() const;
  // Logs that releases of a lower format refuse the directory from now on.
  void announce_format(int from, int to) const;

 private:
  std::filesystem::path root_;
};

// Whether `path`, which need not exist, is the data directory or lies in it.
bool lies_in(const DataDirectory& directory, const std::filesystem::path& path);
// Throws StorageError if it does.
void require_outside(const DataDirectory& directory, const std::filesystem::path& to);

}  // namespace rota
