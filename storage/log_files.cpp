#include "storage/log_files.h"

#include "storage/catalog.h"
#include "storage/snapshot_files.h"

namespace rota {

std::optional<std::string> read_log_file(const LogView& log, const std::filesystem::path& path) {
  return log.bucket ? log.bucket->read_all(path) : read_if_present(path);
}

bool has_log_file(const LogView& log, const std::filesystem::path& path) {
  return log.bucket ? log.bucket->read(path, 0, 1).has_value() : std::filesystem::exists(path);
}

std::string name_log_file(const LogView& log, const std::filesystem::path& path) {
  return log.bucket ? log.bucket->url_of(path.native()) : path.string();
}

std::vector<std::uint64_t> numbered_log_files(const LogView& log, const std::filesystem::path& folder,
                                              std::string_view extension) {
  if (!log.bucket) return numbered_files(folder, extension);
  std::vector<std::uint64_t> numbers;
  for (const ListedObject& object : log.bucket->list(folder, "", Bucket::kAll)) {
    if (const auto number = number_of_file(object.name, extension)) numbers.push_back(*number);
  }
  return numbers;
}

std::vector<std::uint64_t> within(const LogView& log, std::vector<std::uint64_t> seqs) {
  std::erase_if(seqs, [&log](std::uint64_t seq) { return seq <= log.base.seq || seq > log.head.seq; });
  return seqs;
}

SealedFile read_base(const LogView& log) {
  if (!log.bucket) return SealedFile::read(*log.base_file, log.id);
  std::optional<std::string> bytes = log.bucket->read_all(base_key(log.base.seq));
  if (!bytes) throw StorageError(name_base(log) + " is missing");
  SealedFile base(std::move(*bytes), name_base(log), log.id);
  if (base.link() != log.base) throw StorageError(name_base(log) + " belongs to another history");
  return base;
}

std::string name_base(const LogView& log) {
  return log.bucket ? log.bucket->url_of(base_key(log.base.seq)) : log.directory.base().string();
}

std::uint64_t size_of(const LogView& log) {
  const DataDirectory& directory = log.directory;
  if (!log.bucket) return directory.size();
  std::uint64_t total = 0;
  for (const Piece& piece : log.catalog->pieces()) total += piece.size;
  const std::filesystem::path bases = std::filesystem::path(base_key(0)).parent_path();
  for (const auto& folder : {bases, directory.snapshots(), snapshot_parts_folder(directory), directory.index()}) {
    for (const ListedObject& object : log.bucket->list(folder, "", Bucket::kAll)) total += object.size;
  }
  return total;
}

}  // namespace rota
