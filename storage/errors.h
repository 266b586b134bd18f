#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace rota {

// A data directory cannot be used, or a read or write failed. The message names the path and is fit to show as it is.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Events that were committed cannot be read back. Those before `first_bad_seq` are not in doubt.
class DamagedLog : public StorageError {
 public:
  DamagedLog(const std::filesystem::path& directory, std::uint64_t first_bad_seq, std::string_view cause);

  std::uint64_t first_bad_seq() const { return first_bad_seq_; }
  const char* cause() const { return cause_.what(); }

 private:
  std::uint64_t first_bad_seq_;
  std::runtime_error cause_;  // Unlike a string, it is copied without throwing.
};

// Two copies of a log that should be one history are not: their ids differ, or their frames from some point on.
class OtherHistory : public StorageError {
 public:
  using StorageError::StorageError;
};

// A later release wrote what this one cannot read. That is no damage, and a repair would cut off sound history.
class NewerLog : public StorageError {
 public:
  // `sign` says how that shows, and follows "the log in DIRECTORY".
  NewerLog(const std::filesystem::path& directory, std::string_view sign);

  const char* sign() const { return sign_.what(); }

 private:
  std::runtime_error sign_;
};

}  // namespace rota
