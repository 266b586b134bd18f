#include "storage/snapshot_files.h"

#include "storage/sealed_file.h"

namespace rota {
namespace {

constexpr std::string_view kSnapshotExtension = "snapshot";

}  // namespace

std::vector<std::uint64_t> list_snapshots(const DataDirectory& directory) {
  return numbered_files(directory.snapshots(), kSnapshotExtension);
}

std::filesystem::path snapshot_path(const DataDirectory& directory, std::uint64_t seq) {
  return numbered_file(directory.snapshots(), seq, kSnapshotExtension);
}

void write_snapshot(const DataDirectory& directory, std::string_view log_id, const Link& link, std::string_view state) {
  make_directory(directory.snapshots());
  remove_drafts(directory.snapshots());
  replace_durably(snapshot_path(directory, link.seq), SealedFile::encode(log_id, link, state));
}

}  // namespace rota
