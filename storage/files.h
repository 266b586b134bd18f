#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Durable files. Every failure throws StorageError with the path and the system's reason.

namespace rota {

class File {
 public:
  // `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  // The copy shares the original's lock.
  File(const File& other);
  File(File&& other) noexcept;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  // Whether its path now names another file, or none.
  bool is_replaced() const;

  std::size_t size() const;
  std::string read_all() const { return read_at(0, size()); }
  // Fewer bytes if the file ends before.
  std::string read_at(std::size_t offset, std::size_t size) const;
  void write_at_start(std::string_view bytes) const { write_at(0, bytes); }
  // From the start, with a sync after each `step` bytes and at the end. `before_step` may throw to give up.
  void write_synced(std::string_view bytes, std::size_t step, const std::function<void()>& before_step = {}) const;
  void sync() const;
  // `kind` is LOCK_EX or LOCK_SH. False if another File is in the way, in this process or any other. The lock lasts
  // until this one and its copies are destroyed.
  bool try_lock(int kind) const;

 private:
  void write_at(std::size_t offset, std::string_view bytes) const;

  std::filesystem::path path_;
  int descriptor_;
};

// Both are unset if there is no such file.
std::optional<File> open_if_present(const std::filesystem::path& path);
std::optional<std::string> read_if_present(const std::filesystem::path& path);

// Where `path` is prepared before it is renamed into place.
std::filesystem::path draft_of(const std::filesystem::path& path);

// After a crash at any moment, `path` has its old content or all of the new.
void replace_durably(const std::filesystem::path& path, std::string_view bytes);
void rename_durably(const std::filesystem::path& from, const std::filesystem::path& to);

// Does nothing if it exists. Missing parents are made too, with the usual mode.
void make_directory(const std::filesystem::path& path, unsigned mode = 0750);

// The numbers N of the files "N.EXTENSION" in a folder that may not exist, in rising order.
std::vector<std::uint64_t> numbered_files(const std::filesystem::path& folder, std::string_view extension);
// 0 if it starts with none.
std::uint64_t leading_number(std::string_view name);
// The N of "N.EXTENSION".
std::optional<std::uint64_t> number_of_file(std::string_view name, std::string_view extension);
std::filesystem::path numbered_file(const std::filesystem::path& folder, std::uint64_t number,
                                    std::string_view extension);
// Removes what a crash left half written in a folder.
void remove_drafts(const std::filesystem::path& folder);

// Of a file, or of all that is under a folder. What is missing, or goes missing meanwhile, counts as 0.
std::uint64_t bytes_under(const std::filesystem::path& path);

}  // namespace rota
