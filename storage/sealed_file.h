#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "storage/chain.h"
#include "storage/files.h"

namespace rota {

// Bytes tied to one link of one log, under a checksum. The head mark, the base and snapshots all have this form.
class SealedFile {
 public:
  static const std::size_t kHeaderSize;  // What comes before the payload.

  static std::string encode(std::string_view log_id, const Link& link, std::string_view payload = {});

  // Whether the bytes start like one.
  static bool is_one(std::string_view bytes);

  // Both throw StorageError, naming `place`, if the bytes do not match their checksum; the second also if they belong
  // to another log.
  SealedFile(std::string bytes, const std::string& place);
  SealedFile(std::string bytes, const std::string& place, std::string_view log_id);

  // Unset if there is no such file.
  static std::optional<SealedFile> read(const std::filesystem::path& path);
  static std::optional<SealedFile> read(const std::filesystem::path& path, std::string_view log_id);
  static SealedFile read(const File& file, std::string_view log_id);

  std::string_view log_id() const;
  Link link() const;
  std::string_view payload() const;

 private:
  std::string bytes_;
};

}  // namespace rota
