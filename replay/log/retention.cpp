#include "replay/log/retention.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <condition_variable>

#include "engine/projector/codec.h"
#include "engine/projector/compression.h"
#include "replay/log/fold.h"
#include "replay/log/log_writer_parts.h"
#include "replay/log/terms.h"
#include "storage/copy.h"
#include "storage/frame_cursor.h"

namespace rota {
namespace {

constexpr std::chrono::minutes kLongestPause{1};
constexpr std::chrono::seconds kShortestPause{1};
// A pass writes a whole state, so it waits until it can drop about this part of the log.
constexpr int kBatchDivisor = 10;

class Stopped : public std::exception {};

void require_archive(const RetentionPolicy& policy) {
  if (policy.is_on() && policy.archive.empty() && !policy.replicated) {
    throw InputError("retention needs an archive or a replica, which keeps what it drops");
  }
}

Seq last_too_old(const LogReader& log, Duration max_age, Time now) {
  const Seq base = log.info().base_seq;
  const bool is_worth_it = log.last_seq_before(now - max_age - max_age / kBatchDivisor) > base;
  return is_worth_it ? log.last_seq_before(now - max_age) : base;
}

// Takes every event to need the same room. If that leaves too much, the next pass drops more.
Seq last_past_size(const LogReader& log, std::uint64_t max_bytes) {
  const std::uint64_t size = log.view().directory.size();
  if (size <= max_bytes) return log.info().base_seq;
  const std::uint64_t goal = max_bytes - max_bytes / kBatchDivisor;
  return log.resolve(seq_before_last_share(log.view(), static_cast<double>(goal) / static_cast<double>(size)));
}

void require_writable(const DataDirectory& directory, const std::filesystem::path& archive) {
  require_outside(directory, archive);
  make_directory(archive, 0700);
  if (access((archive / ".").c_str(), W_OK) != 0) {
    throw StorageError(fmt::format("the archive {} is not a directory that can be written", archive.string()));
  }
}

void keep_enforcing(LogWriter& writer, const RetentionPolicy& policy, const std::stop_token& stop) {
  const Duration pause =
      std::clamp<Duration>(policy.max_age.value_or(Duration::max()) / kBatchDivisor, kShortestPause, kLongestPause);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never_notified;
  while (!never_notified.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    try {
      Retention::enforce(writer, policy, wall_clock(), stop);
    } catch (const Stopped&) {
      return;
    } catch (const std::exception& error) {
      spdlog::error("retention failed, and will try again: {}", error.what());
    }
  }
}

}  // namespace

Retention::Retention(LogWriter& writer, RetentionPolicy policy) {
  if (!policy.is_on()) return;
  require_archive(policy);
  if (!policy.archive.empty()) require_writable(writer.parts_->directory, policy.archive);
  thread_ = std::jthread(
      [&writer, policy = std::move(policy)](const std::stop_token& stop) { keep_enforcing(writer, policy, stop); });
}

Seq Retention::enforce(LogWriter& writer, const RetentionPolicy& policy, Time now, const std::stop_token& stop) {
  require_archive(policy);
  LogWriter::Parts& parts = *writer.parts_;
  const LogReader log = writer.reader();
  const Seq base = log.info().base_seq;
  Seq cut = std::max(policy.max_age ? last_too_old(log, *policy.max_age, now) : base,
                     policy.max_bytes ? last_past_size(log, *policy.max_bytes) : base);
  cut = std::min<Seq>(cut, parts.needed_after);
  if (policy.replicated) cut = std::min(cut, policy.replicated());
  if (cut <= base || !parts.is_claimed) return base;

  parts.store.raise_format();
  const std::filesystem::path archive = policy.archive / parts.id;
  if (!policy.archive.empty()) {
    copy_log(log.view(), archive, cut, [&](Seq /*reached*/) {
      if (stop.stop_requested()) throw Stopped();
    });
  }
  parts.store.drop_through(link_at(log.view(), cut), compress_bytes(encode_snapshot(log.state_at(cut))));
  parts.caches.remove_through(parts.directory, cut);
  spdlog::info("retention moved sequence numbers {} to {} to {}", base + 1, cut,
               policy.archive.empty() ? "the replica" : archive.string());
  return cut;
}

}  // namespace rota
