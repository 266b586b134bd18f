#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "engine/journal/ports.h"
#include "replay/log/log_reader.h"

namespace rota {

class File;

struct LogWriterOptions {
  // A new log's id is made from this text, so equal text gives an equal id. If it is empty, the id is random.
  std::string id_seed;
  // Off, frames reach the disk only when the writer is destroyed. For a simulation, whose effects are not real.
  bool sync = true;
  Seq snapshot_interval = 500'000;  // In events. Folding that many takes under a second.
};

// Since the writer was opened.
struct CommitStatistics {
  static constexpr std::array kBucketSeconds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01,
                                             0.025,  0.05,    0.1,    0.25,  1.0,    5.0};

  std::uint64_t frames = 0;
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;                                           // Before compression.
  double seconds = 0;                                                // Spent in commit().
  std::array<std::uint64_t, kBucketSeconds.size()> frames_within{};  // Commits that took at most each bound.
  std::uint64_t snapshots = 0;
};

// The one writer of a data directory. It writes nothing to a sound, existing log before the first commit, so a daemon
// that turns out to have the wrong cluster leaves it untouched.
// One thread at a time calls recover() and then commit(). Any thread may call the rest.
class LogWriter : public Log {
 public:
  // Creates the directory with mode 0700, or opens it, and locks it. Throws StorageError if it is locked, damaged, of
  // a newer format or not Rota's.
  explicit LogWriter(const std::filesystem::path& directory, const LogWriterOptions& options = {});
  // For a caller that has locked the directory already.
  LogWriter(const std::filesystem::path& directory, File lock, const LogWriterOptions& options = {});
  ~LogWriter() override;

  // The fold of the log, from the newest good snapshot and the frames after it. Throws DamagedLog or NewerLog. It must
  // be called before the first commit to a log that is not empty, and may be called again at any time.
  State recover();

  void commit(const Frame& frame) override;

  // Says that the log belongs to the caller's cluster, as a commit does too. Until then, neither snapshot() nor
  // retention changes anything, and an older format stays. From then on, a thread rebuilds the snapshots of other folds
  // that recover() passed over.
  void claim();

  // `state` is the fold up to a committed frame. The first is cheap when no snapshot is due, so call it after every
  // frame; call the second on a clean stop. A Follower does both. A snapshot is a cache: a failure is only logged.
  void snapshot_if_due(const State& state);
  void snapshot(const State& state);

  const std::string& id() const;
  Seq last_seq() const;  // Of the last durable frame.
  CommitStatistics statistics() const;
  std::uint64_t size_on_disk() const;

  // Cheaper than opening the directory again. The writer must outlive it.
  LogReader reader() const;
  // Calls `work` with a reader(), and again with a new one if it fails after retention has moved the log's start.
  template <typename Work>
  auto read(Work work) const {
    constexpr int kAttempts = 3;
    for (int attempt = 1;; ++attempt) {
      const LogReader log = reader();
      try {
        return work(log);
      } catch (const StorageError&) {
        if (attempt == kAttempts || reader().info().base_seq == log.info().base_seq) throw;
      }
    }
  }

  // `listener` runs on the committing thread after each frame is durable, and must not block. There is at most one.
  void on_commit(std::function<void()> listener);

 private:
  friend class Follower;
  friend class Replica;
  friend class Retention;
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rota
