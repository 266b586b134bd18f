#include "storage/sealed_file.h"

#include "storage/bytes.h"
#include "storage/directory.h"
#include "storage/errors.h"

namespace rota {
namespace {

constexpr std::string_view kMagic = "rotaseal";
constexpr std::size_t kLinkOffset = kMagic.size() + kLogIdSize;

}  // namespace

const std::size_t SealedFile::kHeaderSize = kLinkOffset + kLinkSize;

std::string SealedFile::encode(std::string_view log_id, const Link& link, std::string_view payload) {
  std::string bytes;
  bytes.reserve(kHeaderSize + payload.size() + sizeof(Hash));
  bytes.append(kMagic).append(log_id);
  put_link(bytes, link);
  bytes += payload;
  put_seal(bytes);
  return bytes;
}

bool SealedFile::is_one(std::string_view bytes) { return bytes.starts_with(kMagic); }

SealedFile::SealedFile(std::string bytes, const std::string& place) : bytes_(std::move(bytes)) {
  if (!is_one(bytes_) || !is_sealed(bytes_, kHeaderSize)) throw StorageError(place + " does not match its checksum");
}

SealedFile::SealedFile(std::string bytes, const std::string& place, std::string_view log_id)
    : SealedFile(std::move(bytes), place) {
  if (this->log_id() != log_id) throw StorageError(place + " belongs to another log");
}

std::optional<SealedFile> SealedFile::read(const std::filesystem::path& path) {
  std::optional<std::string> bytes = read_if_present(path);
  return bytes ? std::optional(SealedFile(std::move(*bytes), path)) : std::nullopt;
}

std::optional<SealedFile> SealedFile::read(const std::filesystem::path& path, std::string_view log_id) {
  const std::optional<File> file = open_if_present(path);
  return file ? std::optional(read(*file, log_id)) : std::nullopt;
}

SealedFile SealedFile::read(const File& file, std::string_view log_id) {
  return {file.read_all(), file.path(), log_id};
}

std::string_view SealedFile::log_id() const { return std::string_view(bytes_).substr(kMagic.size(), kLogIdSize); }

Link SealedFile::link() const {
  std::string_view rest = std::string_view(bytes_).substr(kLinkOffset);
  return take_link(rest);
}

std::string_view SealedFile::payload() const {
  return std::string_view(bytes_).substr(kHeaderSize, bytes_.size() - kHeaderSize - sizeof(Hash));
}

}  // namespace rota
