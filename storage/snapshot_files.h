#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/log_view.h"

// A snapshot is a SealedFile that is named for the last sequence number it covers. What many snapshots have in common
// lies in parts: files that are named for their hash, and are stored once.

namespace rota {

struct StoredSnapshot {
  Link link;
  std::string state;
  std::vector<std::string> parts;

  std::vector<std::string_view> part_views() const { return {parts.begin(), parts.end()}; }
};

// In rising order.
std::vector<std::uint64_t> list_snapshots(const DataDirectory& directory);
std::vector<std::uint64_t> list_snapshots(const LogView& log);
std::filesystem::path snapshot_path(const DataDirectory& directory, std::uint64_t seq);
std::filesystem::path snapshot_parts_folder(const DataDirectory& directory);

// Unset if it has been removed. Throws StorageError if it, or a part of it, is damaged or of another history.
std::optional<StoredSnapshot> read_snapshot(const LogView& log, std::uint64_t seq);
// Calls `put(path, bytes)` for each part, and then for the snapshot itself.
void lay_out_snapshot(const DataDirectory& directory, std::string_view log_id, const Link& link, std::string_view state,
                      std::span<const std::string_view> parts,
                      const std::function<void(const std::filesystem::path&, std::string_view)>& put);
// Also replaces those of its parts that are damaged.
void write_snapshot(const DataDirectory& directory, std::string_view log_id, const Link& link, std::string_view state,
                    std::span<const std::string_view> parts);

// False if the snapshot names a part that is missing. It reads no part.
bool has_its_parts(const DataDirectory& directory, std::uint64_t seq);
// Removes the parts that no snapshot names. No snapshot may be written meanwhile.
void remove_unused_parts(const DataDirectory& directory);

}  // namespace rota
