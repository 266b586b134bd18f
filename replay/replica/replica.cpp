#include "replay/replica/replica.h"

#include <fmt/core.h>

#include "replay/log/fold.h"
#include "replay/log/log_writer_parts.h"
#include "replay/replica/absent_bucket.h"
#include "replay/replica/last_writer.h"
#include "storage/catalog.h"
#include "storage/frame_cursor.h"
#include "storage/shipped_log.h"

namespace rota {
namespace {

constexpr std::chrono::minutes kCleaningInterval(10);

}  // namespace

Replica::Replica(LogWriter& log, BucketOpener open, ReplicaStatus& status, std::size_t pieces_per_merge)
    : log_(log), open_(std::move(open)), status_(status), pieces_per_merge_(pieces_per_merge) {}

template <typename Step>
bool Replica::attempt(std::string_view failing, const std::stop_token& stop, const Step& step) {
  const ReplicaStatus::Clock::time_point start = ReplicaStatus::Clock::now();
  std::string cause;
  try {
    step();
    if (!stop.stop_requested()) status_.note_level(start);
    return !stop.stop_requested();
  } catch (const OtherHistory&) {
    throw;
  } catch (const UnfitStore&) {
    throw;
  } catch (const StorageError& error) {
    cause = error.what();
  } catch (const BucketError& error) {
    cause = error.what();
  }
  if (!stop.stop_requested()) status_.note_trouble(fmt::format("{}: {}", failing, cause));
  return false;
}

template <typename Write>
void Replica::write_locally(const Write& write) {
  try {
    write(*log_.parts_);
  } catch (const StorageError& error) {
    throw std::runtime_error(fmt::format("cannot copy the replica's frames to the log in {}: {}",
                                         log_.parts_->directory.root().string(), error.what()));
  }
}

bool Replica::follow(State& state, const std::stop_token& stop) {
  return is_readable_ && attempt("cannot follow the replica", stop, [&] {
           try {
             std::optional<LogView> shipped = trusted(stop);
             shipped = shipped ? shipped->refreshed() : open_shipped_log(checked_bucket(stop));
             if (shipped) pull(*shipped, state, stop);
             is_damaged_ahead_ = false;
           } catch (const DamagedLog& damage) {
             is_damaged_ahead_ = damage.first_bad_seq() > log_.last_seq();
             // Someone may mend it.
             must_look_anew_ = true;
             throw;
           } catch (const NewerLog&) {
             is_readable_ = false;
             throw;
           }
         });
}

// A frame that fails halfway leaves the state unusable.
Frame Replica::fold(const LogView& shipped, const StoredFrame& stored, State& state) {
  try {
    Frame frame = decode_stored(shipped, stored);
    apply_stored(shipped, state, frame);
    return frame;
  } catch (const std::exception&) {
    is_readable_ = false;
    throw;
  }
}

void Replica::pull(const LogView& shipped, State& state, const std::stop_token& stop) {
  const LogView local = log_.parts_->store.view();
  require_same_log(local, shipped);
  FrameCursor cursor(shipped, local.head.seq + 1);
  const StoredFrame* stored = shipped.head.seq > local.head.seq ? cursor.next() : nullptr;
  if (stored == nullptr || !stored->follows(local.head)) require_copy_of(local, shipped);
  remember(shipped);
  kept_until_ = shipped.head.seq;
  // Only the leader raises the format.
  if (shipped.format == kLogFormat) log_.claim();
  if (stored == nullptr) return shipped.require_known_head();

  // Should a term begin before all of it is here, shipping must not build on this head.
  must_look_anew_ = true;
  write_locally([&](LogWriter::Parts& parts) {
    note_writer(parts.directory, kWrittenElsewhere);
    parts.store.raise_format(shipped.format);
  });
  const auto sync = [this] { write_locally([](LogWriter::Parts& parts) { parts.store.sync_copies(); }); };
  try {
    for (; stored != nullptr && !stop.stop_requested(); stored = cursor.next()) {
      const Frame frame = fold(shipped, *stored, state);
      write_locally([&](LogWriter::Parts& parts) { parts.adopt(*stored, frame); });
    }
  } catch (const std::runtime_error&) {
    sync();
    throw;
  }
  sync();
  must_look_anew_ = stored != nullptr;
}

bool Replica::ship(const std::stop_token& stop) {
  return attempt("cannot ship the log, and schedules on", stop, [&] {
    const LogView local = log_.parts_->store.view();
    std::optional<LogView> shipped = trusted(stop);
    if (!shipped) {
      try {
        shipped = open_or_begin_shipped_log(checked_bucket(stop), local);
        require_same_log(local, *shipped);
      } catch (const StorageError& error) {
        // The bucket was away at the start. That it would have been refused then is no reason to stop scheduling now.
        throw StorageError(error.what());
      }
      require_copy_of(local, *shipped);
      remember(*shipped);
    }
    while (shipped->head != local.head && !stop.stop_requested()) {
      shipped = ship_piece(local, std::move(*shipped));
      remember(*shipped);
    }
  });
}

template <typename Work>
void Replica::do_chore(std::string_view failing, const std::stop_token& stop, const Work& work) {
  try {
    if (const std::optional<Shipped> shipped = known()) work(through(open_(stop), shipped->view));
  } catch (const std::runtime_error& error) {
    if (!stop.stop_requested()) status_.note_mishap(fmt::format("{}: {}", failing, error.what()));
  }
}

void Replica::ship_caches(const std::stop_token& stop) {
  do_chore("cannot ship a snapshot, so retention waits", stop, [this](const LogView& shipped) {
    const LogView local = log_.parts_->store.view();
    caches_.ship(local, shipped);
    kept_until_ = shipped.head.seq;
    event_ids_.ship(local, shipped);
  });
}

void Replica::tidy(Time now, const std::stop_token& stop) {
  do_chore("cannot merge the replica's small objects", stop,
           [this](const LogView& shipped) { merge_pieces(shipped, pieces_per_merge_); });
  if (!cleaned_at_) cleaned_at_ = now;
  if (std::chrono::abs(now - *cleaned_at_) < kCleaningInterval) return;
  cleaned_at_ = now;
  do_chore("cannot delete objects that have been merged", stop,
           [now](const LogView& shipped) { delete_merged_pieces(shipped, now.time_since_epoch().count()); });
  // Uploads alone would never show that someone has emptied the bucket.
  must_look_anew_ = true;
}

LogReader Replica::with_history(const LogReader& local, const std::stop_token& stop) const {
  const LogView& own = local.view();
  if (own.base.seq == 0) return local;
  const std::optional<Shipped> shipped = known();
  const std::string fault = status_.fault();
  if (shipped && fault.empty()) return local.after(through(open_(stop), shipped->view), shipped->first_time);
  const auto absent = std::make_shared<AbsentBucket>(
      status_.url(), fmt::format("only the replica has the events up to {}: {}", own.base.seq,
                                 fault.empty() ? status_.url() + " has not answered yet" : fault));
  if (shipped) return local.after(through(absent, shipped->view), shipped->first_time);
  // It may reach back to the start, so nothing must be taken for that.
  const LogView unseen{.directory = DataDirectory({}),
                       .id = own.id,
                       .base = origin_of(own.id),
                       .head = own.base,
                       .bucket = absent,
                       .catalog = std::make_shared<PieceCatalog>(own.id, 0)};
  return local.after(unseen, local.info().first_time);
}

std::optional<Replica::Shipped> Replica::known() const {
  const std::scoped_lock lock(mutex_);
  return shipped_;
}

std::optional<LogView> Replica::trusted(const std::stop_token& stop) const {
  const std::optional<Shipped> shipped = must_look_anew_ ? std::nullopt : known();
  return shipped ? std::optional(through(open_(stop), shipped->view)) : std::nullopt;
}

std::shared_ptr<Bucket> Replica::checked_bucket(const std::stop_token& stop) {
  std::shared_ptr<Bucket> bucket = open_(stop);
  if (!is_store_checked_) require_conditional_create(*bucket);
  is_store_checked_ = true;
  return bucket;
}

void Replica::remember(const LogView& shipped) {
  const std::optional<Shipped> before = known();
  const std::optional<Time> first_time =
      before && before->view.base == shipped.base ? before->first_time : std::nullopt;
  Shipped now{shipped, LogReader(std::make_shared<const LogView>(shipped), first_time).info().first_time};
  must_look_anew_ = false;
  status_.note_shipped(shipped.head.seq);
  const std::scoped_lock lock(mutex_);
  shipped_ = std::move(now);
}

}  // namespace rota
