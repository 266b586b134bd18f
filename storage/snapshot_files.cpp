#include "storage/snapshot_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "storage/bytes.h"
#include "storage/frame_cursor.h"
#include "storage/log_files.h"

namespace rota {
namespace {

constexpr std::string_view kSnapshotExtension = "snapshot";
// Starts the list of parts, if there are any. Neither a FlatBuffer nor a Zstandard frame starts so.
constexpr std::string_view kPartsMagic = "rotapart";
constexpr std::size_t kPartsHeadingSize = kPartsMagic.size() + kNumberSize;

std::filesystem::path part_path(const DataDirectory& directory, const Hash& hash) {
  return snapshot_parts_folder(directory) / to_hex(hash);
}

// Consumes the heading of the list, and returns how many hashes follow: no more than `most_bytes` can hold.
std::size_t take_part_count(std::string_view& payload, std::uint64_t most_bytes) {
  if (!payload.starts_with(kPartsMagic) || payload.size() < kPartsHeadingSize) return 0;
  payload.remove_prefix(kPartsMagic.size());
  return std::min(take_number(payload), most_bytes / sizeof(Hash));
}

// Reads only the list, and so cannot check it. What a damaged snapshot names does not matter.
void add_part_names(const std::filesystem::path& snapshot, std::set<std::string>& names) {
  const File file(snapshot, O_RDONLY);
  const std::string heading = file.read_at(SealedFile::kHeaderSize, kPartsHeadingSize);
  std::string_view rest = heading;
  const std::size_t count = take_part_count(rest, bytes_under(snapshot));
  const std::string hashes = file.read_at(SealedFile::kHeaderSize + kPartsHeadingSize, count * sizeof(Hash));
  for (rest = hashes; rest.size() >= sizeof(Hash);) names.insert(to_hex(take_hash(rest)));
}

}  // namespace

std::vector<std::uint64_t> list_snapshots(const DataDirectory& directory) {
  return numbered_files(directory.snapshots(), kSnapshotExtension);
}

std::vector<std::uint64_t> list_snapshots(const LogView& log) {
  return numbered_log_files(log, log.directory.snapshots(), kSnapshotExtension);
}

std::filesystem::path snapshot_path(const DataDirectory& directory, std::uint64_t seq) {
  return numbered_file(directory.snapshots(), seq, kSnapshotExtension);
}

std::filesystem::path snapshot_parts_folder(const DataDirectory& directory) { return directory.snapshots() / "parts"; }

std::optional<StoredSnapshot> read_snapshot(const LogView& log, std::uint64_t seq) {
  const std::filesystem::path path = snapshot_path(log.directory, seq);
  std::optional<std::string> bytes = read_log_file(log, path);
  if (!bytes) return std::nullopt;
  const SealedFile file(std::move(*bytes), name_log_file(log, path), log.id);
  if (file.link().seq != seq || !passes_through(log, file.link())) {
    throw StorageError(name_log_file(log, path) + " belongs to another history");
  }
  std::string_view rest = file.payload();
  std::vector<Hash> hashes(take_part_count(rest, rest.size() - kPartsHeadingSize));
  for (Hash& hash : hashes) hash = take_hash(rest);
  StoredSnapshot snapshot{file.link(), std::string(rest)};

  auto parts =
      read_each(log, hashes, [&](const Hash& hash) { return read_log_file(log, part_path(log.directory, hash)); });
  for (std::size_t index = 0; index < hashes.size(); ++index) {
    std::optional<std::string> part = parts[index].get();
    // A live writer removes a snapshot before its parts.
    if (!part && !has_log_file(log, path)) return std::nullopt;
    if (!part || sha256(*part) != hashes[index]) {
      throw StorageError(fmt::format("{} needs {}, which {}", name_log_file(log, path),
                                     name_log_file(log, part_path(log.directory, hashes[index])),
                                     part ? "does not match its checksum" : "is missing"));
    }
    snapshot.parts.push_back(std::move(*part));
  }
  return snapshot;
}

void lay_out_snapshot(const DataDirectory& directory, std::string_view log_id, const Link& link, std::string_view state,
                      std::span<const std::string_view> parts,
                      const std::function<void(const std::filesystem::path&, std::string_view)>& put) {
  std::string payload;
  if (!parts.empty()) {
    payload = kPartsMagic;
    put_number(payload, parts.size());
  }
  for (const std::string_view part : parts) {
    const Hash hash = sha256(part);
    put(part_path(directory, hash), part);
    payload += as_bytes(hash);
  }
  payload += state;
  put(snapshot_path(directory, link.seq), SealedFile::encode(log_id, link, payload));
}

void write_snapshot(const DataDirectory& directory, std::string_view log_id, const Link& link, std::string_view state,
                    std::span<const std::string_view> parts) {
  make_directory(directory.snapshots());
  remove_drafts(directory.snapshots());
  if (!parts.empty()) make_directory(snapshot_parts_folder(directory));
  lay_out_snapshot(directory, log_id, link, state, parts,
                   [&](const std::filesystem::path& path, std::string_view bytes) {
                     if (path.parent_path() == directory.snapshots() || read_if_present(path) != bytes)
                       replace_durably(path, bytes);
                   });
}

bool has_its_parts(const DataDirectory& directory, std::uint64_t seq) {
  std::set<std::string> names;
  add_part_names(snapshot_path(directory, seq), names);
  const std::filesystem::path folder = snapshot_parts_folder(directory);
  return std::ranges::all_of(names, [&folder](const auto& name) { return std::filesystem::exists(folder / name); });
}

void remove_unused_parts(const DataDirectory& directory) {
  const std::filesystem::path folder = snapshot_parts_folder(directory);
  if (!std::filesystem::exists(folder)) return;
  std::set<std::string> used;
  for (const std::uint64_t seq : list_snapshots(directory)) add_part_names(snapshot_path(directory, seq), used);
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    if (!used.contains(entry.path().filename())) std::filesystem::remove(entry.path());
  }
}

}  // namespace rota
