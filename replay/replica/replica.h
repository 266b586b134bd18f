#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <stop_token>

#include "replay/log/log_writer.h"
#include "replay/replica/event_ids.h"
#include "replay/replica/status.h"
#include "storage/merging.h"
#include "storage/shipping.h"

namespace rota {

// Keeps a data directory and a bucket level, in steps that the caller repeats. A step that meets trouble tells the
// status. Once `stop` is requested, it ends early.
//
// The bucket's chain always wins: a step throws OtherHistory if the directory has left it, and only restore_directory()
// can go on from there. One thread at a time calls follow() or ship(), one more ship_caches() and tidy(), and any the
// rest.
class Replica {
 public:
  // The log has been recovered. It and the status must outlive this object.
  Replica(LogWriter& log, BucketOpener open, ReplicaStatus& status, std::size_t pieces_per_merge = kPiecesPerMerge);

  // For a standby: appends what is new in the bucket to the log, and applies it to `state`, which is the log's fold.
  // Returns whether it got it all. Also throws UnfitStore, or std::runtime_error if the directory cannot be written.
  bool follow(State& state, const std::stop_token& stop);
  // For the leader: uploads the frames that are new. Returns whether the bucket has all that the log had before.
  bool ship(const std::stop_token& stop);
  // For the leader: uploads new snapshots, and what goes with them.
  void ship_caches(const std::stop_token& stop);
  // For the leader: merges pieces, and deletes those that were merged long before `now`.
  void tidy(Time now, const std::stop_token& stop);

  // False while the bucket is damaged past the log's end; and for good once it has shown a frame that this release
  // cannot fold, after which `state` is of no use.
  bool is_readable() const { return is_readable_ && !is_damaged_ahead_; }
  // Retention may drop the log up to here.
  Seq kept_until() const { return kept_until_; }
  // Whether it has been found to hold this log.
  bool has_seen_bucket() const { return known().has_value(); }
  // `local`, with what only the bucket still has. While the bucket is in trouble, reading that fails at once.
  LogReader with_history(const LogReader& local, const std::stop_token& stop) const;

 private:
  // As far as it is known to be this directory's history.
  struct Shipped {
    LogView view;
    std::optional<Time> first_time;
  };

  template <typename Step>
  bool attempt(std::string_view failing, const std::stop_token& stop, const Step& step);
  template <typename Work>
  void do_chore(std::string_view failing, const std::stop_token& stop, const Work& work);
  std::optional<Shipped> known() const;
  std::optional<LogView> trusted(const std::stop_token& stop) const;
  std::shared_ptr<Bucket> checked_bucket(const std::stop_token& stop);
  void remember(const LogView& shipped);
  Frame fold(const LogView& shipped, const StoredFrame& stored, State& state);
  void pull(const LogView& shipped, State& state, const std::stop_token& stop);
  template <typename Write>
  void write_locally(const Write& write);

  LogWriter& log_;
  BucketOpener open_;
  ReplicaStatus& status_;
  std::size_t pieces_per_merge_;
  bool is_store_checked_ = false;
  std::atomic<bool> is_readable_ = true;
  std::atomic<bool> is_damaged_ahead_ = false;
  std::atomic<bool> must_look_anew_ = false;
  std::atomic<Seq> kept_until_ = 0;

  mutable std::mutex mutex_;  // Guards the next one, and is never held for long.
  std::optional<Shipped> shipped_;

  // For ship_caches() and tidy().
  CacheShipper caches_;
  EventIdsShipper event_ids_;
  std::optional<Time> cleaned_at_;
};

}  // namespace rota
