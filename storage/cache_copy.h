#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "storage/log_view.h"
#include "storage/snapshot_files.h"

namespace rota {

// The snapshots and index segments of a copy of a log, each by its sequence number.
struct CacheSink {
  std::function<bool(std::uint64_t)> has_segment;
  std::function<void(std::uint64_t, std::string_view)> put_segment;
  std::function<bool(std::uint64_t)> has_snapshot;
  std::function<void(const StoredSnapshot&)> put_snapshot;
};

// Gives the sink those of the source that it lacks, as far as `copy` has their frames. One that has gone meanwhile is
// left out, and so, after a warning, is a bad one.
void copy_caches(const LogView& source, const LogView& copy, const CacheSink& sink);

}  // namespace rota
