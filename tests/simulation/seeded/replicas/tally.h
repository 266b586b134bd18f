#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "engine/model/enum_names.h"

namespace rota::replicas {

enum class RarePath : std::uint8_t {
  CleanHandover,
  Gap,
  SetAside,
  RestoreFromSnapshot,
  LateUploadLands,
  LeaderOutrun,
  CommitWithoutLease,
  UploadWithoutLease,
  FreedKeyRetaken,
  RetentionDrops,
  PastFromBucket,
  ExportPassesHole,
  ExportLeavesLostBranch
};

}  // namespace rota::replicas

namespace rota {

template <>
inline constexpr auto kNames<replicas::RarePath> = names(
    "a clean handover", "a term begins with a Gap", "a log is set aside", "a restore from a snapshot",
    "a late upload extends the chain", "another's upload beats the Lease's holder", "a commit after the Lease is lost",
    "an upload after the Lease is lost", "a freed key is taken again", "retention drops frames",
    "a replica reads its past from the bucket", "an export passes a hole", "an export leaves a lost branch");

}  // namespace rota

namespace rota::replicas {

// How often the seeds have taken each path. A check proves nothing about a path that none takes.
class Tally {
 public:
  void count(RarePath path) { ++counts_.at(index_of(path)); }
  bool has_all() const { return std::ranges::count(counts_, 0) == 0; }

  std::string text() const {
    std::string lines;
    for (std::size_t path = 0; path < counts_.size(); ++path) {
      lines += fmt::format("{:8} {}\n", counts_.at(path), kNames<RarePath>.at(path));
    }
    return lines;
  }

 private:
  std::array<int, kNames<RarePath>.size()> counts_{};
};

}  // namespace rota::replicas
