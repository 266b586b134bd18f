#pragma once

#include <atomic>
#include <limits>
#include <mutex>
#include <thread>
#include <vector>

#include "replay/log/caches.h"
#include "replay/log/log_writer.h"
#include "storage/log_store.h"

namespace rota {

struct LogWriter::Parts {
  Parts(const std::filesystem::path& root, File lock, const LogWriterOptions& options)
      : store(root, std::move(lock), {.id = make_log_id(options.id_seed), .sync = options.sync}),
        directory(root),
        id(store.view().id),
        caches(options.snapshot_interval),
        recovered(store.head().seq == 0) {}

  // A snapshot raises the format, which a start that may yet be refused must not do.
  bool may_store_caches() const { return is_claimed || store.view().format == kLogFormat; }
  // Appends a frame that another writer has committed. It is durable after store.sync_copies().
  void adopt(const StoredFrame& stored, const Frame& frame);
  // These two only log a failure.
  void store_caches(const State& state);
  void rebuild_snapshots(const std::stop_token& stop);

  LogStore store;
  DataDirectory directory;
  std::string id;
  Caches caches;
  bool recovered;
  std::atomic<bool> is_claimed = false;
  // Retention keeps the frames after this one, which a follower has yet to fold.
  std::atomic<Seq> needed_after = std::numeric_limits<Seq>::max();

  std::mutex mutex;  // Guards the next two.
  CommitStatistics statistics;
  std::function<void()> listener;

  std::vector<Seq> unusable_snapshots;  // In rising order. They are rebuilt once the log is claimed.
  std::jthread rebuilder;               // Last, since it uses the rest.
};

}  // namespace rota
