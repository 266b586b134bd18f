#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "storage/chain.h"
#include "storage/directory.h"

// A snapshot is a SealedFile that is named for the last sequence number it covers.

namespace rota {

// In rising order.
std::vector<std::uint64_t> list_snapshots(const DataDirectory& directory);
std::filesystem::path snapshot_path(const DataDirectory& directory, std::uint64_t seq);
void write_snapshot(const DataDirectory& directory, std::string_view log_id, const Link& link, std::string_view state);

}  // namespace rota
