#include "replay/replica/restore.h"

#include <spdlog/spdlog.h>

#include "engine/model/check.h"
#include "engine/projector/codec.h"
#include "engine/projector/compression.h"
#include "replay/log/fold.h"
#include "replay/replica/event_ids.h"
#include "replay/replica/last_writer.h"
#include "storage/frame_cursor.h"
#include "storage/keep.h"
#include "storage/shipped_log.h"
#include "storage/shipping.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

bool holds_events(const DataDirectory& directory) {
  return fs::exists(directory.head()) || fs::exists(directory.base()) || fs::exists(directory.frames());
}

// Whether one of the two is the other's beginning.
bool share_history(const LogView& local, const LogView& shipped) {
  if (local.id != shipped.id) return false;
  const bool is_behind = local.head.seq < shipped.head.seq;
  return is_behind ? passes_through(shipped, local.head) : passes_through(local, shipped.head);
}

std::string cluster_of(const LogView& shipped, const State& start) {
  if (!start.scheduler.cluster_uid.empty()) return start.scheduler.cluster_uid;
  FrameCursor cursor(shipped, start.seq + 1);
  while (const StoredFrame* stored = cursor.next()) {
    for (const Event& event : decode_stored(shipped, *stored).events) {
      if (const auto* attached = std::get_if<SchedulerAttached>(&event)) return attached->cluster_uid;
    }
  }
  return "";
}

LogView begin_history(const DataDirectory& directory, const File& lock, const std::shared_ptr<Bucket>& bucket,
                      const RestoreWitness& witness) {
  if (const std::string leased = witness.allows_new_history ? "" : witness.leased_log(); !leased.empty()) {
    // Another daemon may have begun it since we looked.
    if (std::optional<LogView> shipped = open_shipped_log(bucket)) return std::move(*shipped);
    throw LogMissing(
        fmt::format("the Lease names the log {0}, but {1} and {2} are empty. Copy it there with 'rota backup --data "
                    "COPY --to {2}', "
                    "or start a new history on purpose with --new-history",
                    leased, directory.root().string(), bucket->url()));
  }
  return open_or_begin_shipped_log(bucket, LogStore(directory.root(), lock).view());
}

void set_aside(const LogView& local, const LogView& shipped, const RestoreWitness& witness) {
  if (local.id != shipped.id && witness.leased_log() != shipped.id) {
    throw InputError(
        fmt::format("{} holds the log {}, and {} another, {}: give --replica an empty prefix, or --data an empty "
                    "directory to carry on with the bucket's",
                    local.name(), local.id, shipped.name(), shipped.id));
  }
  const Keep keep(local.directory, kSetAsideName);
  keep.begin();
  const std::string kept = keep.finish();
  spdlog::warn(
      "the log in {} has frames up to sequence number {} that were never shipped, and {} has gone on without them. It "
      "is set aside in {}, where 'rota export --data' reads it and nothing else does",
      local.name(), local.head.seq, shipped.name(), kept);
}

void start_from(const State& start, const DataDirectory& directory, const File& lock, const LogView& shipped) {
  const Link link = link_at(shipped, start.seq);
  // Without events it may still have another log's id.
  std::vector<fs::path> parts = directory.parts();
  for (; !parts.empty(); parts.pop_back()) fs::remove_all(parts.back());
  LogStore store(directory.root(), lock, {.id = shipped.id});
  note_writer(directory, kWrittenElsewhere);
  restore_event_ids(shipped, directory);
  if (start.seq > 0) store.drop_through(link, compress_bytes(encode_snapshot(start)));
}

}  // namespace

bool needs_restore(const DataDirectory& directory) {
  return Keep(directory, kSetAsideName).is_begun() || !holds_events(directory);
}

void restore_directory(const DataDirectory& directory, const File& lock, const std::shared_ptr<Bucket>& bucket,
                       const RestoreWitness& witness) {
  Keep(directory, kSetAsideName).finish();
  std::optional<LogView> local;
  if (!directory.is_unused()) local = LogView::open(directory);
  require_conditional_create(*bucket);
  std::optional<LogView> shipped = open_shipped_log(bucket);
  if (!shipped && holds_events(directory)) return;
  if (!shipped) {
    shipped = begin_history(directory, lock, bucket, witness);
    if (!directory.is_unused()) local = LogView::open(directory);
  }
  shipped->require_known_head();
  if (shipped->head.seq < shipped->first_copy_end && !witness.allows_new_history && !holds_events(directory)) {
    throw LogMissing(
        fmt::format("{} has it up to sequence number {}, of {} that are being copied there. If that has "
                    "ended, finish it with 'rota backup', or carry on from here with --new-history",
                    shipped->name(), shipped->head.seq, shipped->first_copy_end));
  }
  const bool is_same_history = local && share_history(*local, *shipped);
  if (is_same_history && local->head.seq >= shipped->head.seq) return;

  if (!is_same_history || !holds_events(directory)) {
    const State start = load_nearest(*shipped, shipped->head.seq);
    witness.require_cluster(cluster_of(*shipped, start));
    if (holds_events(directory)) set_aside(*local, *shipped, witness);
    local.reset();
    start_from(start, directory, lock, *shipped);
  }
  note_writer(directory, kWrittenElsewhere);
  LogStore store(directory.root(), lock);
  copy_frames(*shipped, store, shipped->head.seq);
  store.flush();
  spdlog::info("restored the log {} from {}, up to sequence number {}", shipped->id, shipped->name(),
               shipped->head.seq);
}

}  // namespace rota
