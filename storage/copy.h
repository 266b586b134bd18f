#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "storage/log_store.h"
#include "storage/snapshot_files.h"

namespace rota {

// Hears of each sequence number reached, and may throw to stop. What was copied so far stays a sound log.
using CopyProgress = std::function<void(std::uint64_t)>;

// Throws OtherHistory unless their ids are equal.
void require_same_log(const LogView& source, const LogView& copy);
// Also throws that unless the copy ends where a frame of the source does, or StorageError if it ends too early to tell.
void require_copy_of(const LogView& source, const LogView& copy);

// Appends the source's frames that follow the target's head, up to the one that ends at `until`, checking each. An
// empty target first gets the source's base. Throws StorageError, which is a DamagedLog if the source is to blame.
void copy_frames(const LogView& source, LogStore& target, std::uint64_t until, const CopyProgress& progress = {});

// Makes `to` a durable data directory that holds the source up to `until`, with its sound snapshots and index. `to` is
// missing, empty, or an earlier copy of the same log, which is brought up to date. It gets the source's format, and no
// higher one. Returns its head.
Link copy_log(const LogView& source, const std::filesystem::path& to, std::uint64_t until,
              const CopyProgress& progress = {});

}  // namespace rota
