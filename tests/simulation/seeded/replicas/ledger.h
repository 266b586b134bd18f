#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "replay/log/log_reader.h"
#include "storage/log_view.h"
#include "tests/simulation/seeded/replicas/memory_bucket.h"

namespace rota::replicas {

// Every frame that any replica has committed, and which of them the bucket has shown. Each method that learns
// something checks it against the rest, and throws InvariantViolation.
class Ledger {
 public:
  struct Entry {
    Seq after = 0;  // The head of the log that it was committed to.
    Frame frame;
    std::filesystem::path directory;
    bool is_shipped = false;
  };

  explicit Ledger(std::shared_ptr<MemoryBucket> bucket) : bucket_(std::move(bucket)) {}

  // No number has two meanings. And one who holds the Lease stays above all that are used, so that whatever its log
  // leaves out lies in a leap, which takes a Gap.
  void note_commit(Seq after, const Frame& frame, const std::filesystem::path& directory, bool holds_lease);
  void note_lost(const std::filesystem::path& directory) { lost_.insert(directory); }

  // The bucket still has what it showed before, and continues it with committed frames.
  void look_at_bucket();
  // Also reads it all, as `rota verify` does. Returns its fold.
  State verify_bucket();
  void require_shipped(Seq seq, std::string_view claim);
  // Once all is shipped: each frame is in the bucket, was set aside, or was lost with its directory.
  void require_all_kept() const;

  // Of the frame that holds that event, which must have been committed.
  const Entry& entry_of(Seq seq) const;
  Seq highest() const { return entries_.empty() ? 0 : entries_.rbegin()->first; }
  // The end of each frame that the bucket has shown.
  const std::vector<Seq>& chain() const { return chain_; }
  LogReader bucket_reader() const;

 private:
  LogView open_bucket() const;

  std::shared_ptr<MemoryBucket> bucket_;
  std::map<Seq, Entry> entries_;  // By their last sequence numbers.
  std::set<std::filesystem::path> lost_;
  std::vector<Seq> chain_;
  Link shown_;
  std::uint64_t shown_version_ = 0;
};

}  // namespace rota::replicas
