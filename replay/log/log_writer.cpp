#include "replay/log/log_writer.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "engine/projector/codec.h"
#include "replay/log/fold.h"
#include "replay/log/log_writer_parts.h"
#include "storage/snapshot_files.h"

namespace rota {

void LogWriter::Parts::adopt(const StoredFrame& stored, const Frame& frame) {
  caches.note(frame);
  store.append_copy(stored);
  const std::scoped_lock lock(mutex);
  if (listener) listener();
}

void LogWriter::Parts::store_caches(const State& state) {
  if (!may_store_caches()) return;
  try {
    caches.store(store, state);
  } catch (const std::runtime_error& error) {
    spdlog::warn("no snapshot at sequence number {}, so the next start replays more: {}", state.seq, error.what());
  }
}

// Each is folded from the one before it.
void LogWriter::Parts::rebuild_snapshots(const std::stop_token& stop) {
  for (const Seq seq : unusable_snapshots) {
    if (stop.stop_requested()) return;
    try {
      const LogReader log(std::make_shared<const LogView>(store.view()));
      if (seq > log.info().base_seq) caches.replace(store, seq, log.state_at(seq));
    } catch (const std::exception& error) {
      spdlog::warn("the snapshot at sequence number {} is not rebuilt: {}", seq, error.what());
    }
  }
}

LogWriter::LogWriter(const std::filesystem::path& directory, const LogWriterOptions& options)
    : LogWriter(directory, DataDirectory(directory).create_and_lock(), options) {}

LogWriter::LogWriter(const std::filesystem::path& directory, File lock, const LogWriterOptions& options)
    : parts_(std::make_unique<Parts>(directory, std::move(lock), options)) {}

LogWriter::~LogWriter() = default;

State LogWriter::recover() {
  // By now a follower may be using the caches.
  if (parts_->recovered) return reader().state_at(std::nullopt);
  const LogView view = parts_->store.view();
  SkippedSnapshots skipped;
  State state = load_nearest(view, view.head.seq, &skipped);
  std::vector<Seq>& unusable = parts_->unusable_snapshots = skipped.of_other_folds;
  if (!unusable.empty()) {
    spdlog::info("the snapshots in {} are of another fold; replaying the log instead", view.directory.root().string());
    // The index owes nothing to the fold, so it stands as far as they reach.
    fold_until(view, state, unusable.front());
  }
  if (parts_->may_store_caches()) {
    for (const Seq seq : skipped.bad) std::filesystem::remove(snapshot_path(view.directory, seq));
  } else {
    unusable.insert(unusable.end(), skipped.bad.begin(), skipped.bad.end());
  }
  std::ranges::sort(unusable);
  parts_->caches.restart_from(state);
  parts_->caches.fold_rest(view, state, [&] { snapshot_if_due(state); });
  if (!skipped.bad.empty()) parts_->store_caches(state);
  parts_->recovered = true;
  return state;
}

void LogWriter::commit(const Frame& frame) {
  ROTA_CHECK(parts_->recovered, "a frame is committed to a log that was not recovered");
  ROTA_CHECK(!frame.events.empty(), "an empty frame is committed");
  ROTA_CHECK(frame.first_seq == last_seq() + 1 || std::holds_alternative<Gap>(frame.events.front()),
             fmt::format("frame {} is committed after {}", frame.first_seq, last_seq()));
  const auto start = std::chrono::steady_clock::now();
  const std::string payload = encode_frame(frame);
  parts_->caches.note(frame);
  parts_->store.append(frame.first_seq, rota::last_seq(frame), frame.time.time_since_epoch().count(), payload);
  claim();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const std::scoped_lock lock(parts_->mutex);
  CommitStatistics& statistics = parts_->statistics;
  ++statistics.frames;
  statistics.events += frame.events.size();
  statistics.bytes += payload.size();
  statistics.seconds += seconds;
  for (std::size_t bucket = 0; bucket < statistics.frames_within.size(); ++bucket) {
    if (seconds <= CommitStatistics::kBucketSeconds[bucket]) ++statistics.frames_within[bucket];
  }
  if (parts_->listener) parts_->listener();
}

void LogWriter::snapshot_if_due(const State& state) {
  if (parts_->caches.is_due(state)) parts_->store_caches(state);
}

void LogWriter::snapshot(const State& state) {
  if (parts_->is_claimed) parts_->store_caches(state);
}

void LogWriter::claim() {
  if (parts_->is_claimed.exchange(true) || parts_->unusable_snapshots.empty()) return;
  parts_->rebuilder =
      std::jthread([parts = parts_.get()](const std::stop_token& stop) { parts->rebuild_snapshots(stop); });
}

const std::string& LogWriter::id() const { return parts_->id; }

Seq LogWriter::last_seq() const { return parts_->store.head().seq; }

CommitStatistics LogWriter::statistics() const {
  const std::scoped_lock lock(parts_->mutex);
  CommitStatistics statistics = parts_->statistics;
  statistics.snapshots = parts_->caches.stored_count();
  return statistics;
}

std::uint64_t LogWriter::size_on_disk() const { return parts_->directory.size(); }

LogReader LogWriter::reader() const {
  return LogReader(std::make_shared<const LogView>(parts_->store.view()), {}, parts_->caches.shelf());
}

void LogWriter::on_commit(std::function<void()> listener) {
  const std::scoped_lock lock(parts_->mutex);
  parts_->listener = std::move(listener);
}

}  // namespace rota
