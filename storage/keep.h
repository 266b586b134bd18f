#pragma once

#include <filesystem>
#include <string_view>

#include "storage/directory.h"

namespace rota {

void move_parts(const DataDirectory& from, const std::filesystem::path& to);

// Moves a data directory's log into a new folder "NAME-N" inside it. Whoever uses it holds the directory's lock.
class Keep {
 public:
  Keep(DataDirectory directory, std::string_view name) : directory_(std::move(directory)), name_(name) {}

  // Durably notes that the log is to go.
  void begin() const;
  bool is_begun() const { return std::filesystem::exists(unfinished()); }
  // Moves it, if that was begun, even before a crash. Returns the newest such folder.
  std::filesystem::path finish() const;

 private:
  std::filesystem::path unfinished() const { return draft_of(directory_.root() / name_); }
  std::filesystem::path numbered(int number) const;

  DataDirectory directory_;
  std::string name_;
};

}  // namespace rota
