#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "replay/log/indexer.h"
#include "replay/log/shelf.h"
#include "storage/log_store.h"

namespace rota {

// Writes a log's snapshots, and with each the segment of the index that ends there. That raises the log's format.
// Whoever uses it holds the directory's lock. One thread at a time calls the first three methods, and any may call the
// rest.
class Caches {
 public:
  explicit Caches(Seq interval) : interval_(interval) {}

  // `state` is the base, or stands where a snapshot is stored.
  void restart_from(const State& state);
  // Each later frame, before a state that holds it is stored.
  void note(const Frame& frame);
  // Applies and notes each frame from the state to the head, and calls `after_frame`.
  void fold_rest(const LogView& view, State& state, const std::function<void()>& after_frame);

  // Whether a multiple of the interval has passed since the last snapshot.
  bool is_due(const State& state) const { return state.seq / interval_ > stored_seq_ / interval_; }
  // Does nothing unless the state is newer than the last snapshot. A failure is thrown, and not tried again.
  void store(LogStore& log, const State& state);
  // Puts `state` in the place of the snapshot at `seq`, if that is still there.
  void replace(LogStore& log, Seq seq, const State& state);
  // Removes what a new base has made useless.
  void remove_through(const DataDirectory& directory, Seq base);

  std::uint64_t stored_count() const { return stored_count_; }
  // For the log's readers and its follower.
  const std::shared_ptr<chronicle::Shelf>& shelf() const { return shelf_; }

 private:
  std::vector<IndexEntry> take_entries(Seq until);
  void write_segment(const LogView& view, Seq after, const State& state, std::vector<IndexEntry> entries) const;
  void thin_out(const LogView& view, const State& newest) const;

  Seq interval_;
  Indexer indexer_;
  std::shared_ptr<chronicle::Shelf> shelf_ = std::make_shared<chronicle::Shelf>();

  std::mutex entries_mutex_;  // Never held for long.
  std::vector<IndexEntry> entries_;

  std::mutex store_mutex_;
  std::atomic<Seq> stored_seq_ = 0;
  std::atomic<std::uint64_t> stored_count_ = 0;
};

}  // namespace rota
