#include "replay/log/repair.h"

#include <fmt/core.h>

#include <limits>

#include "engine/projector/codec.h"
#include "replay/log/caches.h"
#include "replay/log/fold.h"
#include "replay/log/log_writer.h"
#include "replay/verify/verify.h"
#include "storage/frame_cursor.h"
#include "storage/salvage.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

constexpr Seq kEverything = std::numeric_limits<Seq>::max();

State rebuild_caches(const LogView& view) {
  fs::remove_all(view.directory.snapshots());
  fs::remove_all(view.directory.index());
  State state = load_base(view);
  Caches caches(LogWriterOptions().snapshot_interval);
  caches.restart_from(state);
  caches.fold_rest(view, state, [&] {
    if (caches.is_due(state)) caches.store(view, state);
  });
  caches.store(view, state);
  return state;
}

// Frames can match their hashes and still break a rule. Returns where the first such frame is.
Seq first_unfoldable(const LogView& view) {
  try {
    verify_log(view);
    return kEverything;
  } catch (const DamagedLog& damage) {
    return damage.first_bad_seq();
  }
}

void append_gap(LogStore& store, const State& state, const Salvaged& found, Time now, RepairReport& report) {
  const std::string lost = found.highest_seq > state.seq
                               ? fmt::format("events {} to {} were lost to damage", state.seq + 1, found.highest_seq)
                               : fmt::format("events after {} may have been lost to damage", state.seq);
  const Frame frame{.first_seq = found.highest_seq + 1,
                    .time = std::max(now, state.time),
                    .pod_watch_version = state.pod_watch_version,
                    .events = {Gap{"repair: " + lost}}};
  store.append(frame.first_seq, frame.first_seq, frame.time.time_since_epoch().count(), encode_frame(frame));
  report.gap_seq = frame.first_seq;
}

// Returns where it must stop next time, if it took a frame that cannot be folded.
std::optional<Seq> build_replacement(const DataDirectory& damaged, const fs::path& work, Seq first_unwanted, Time now,
                                     RepairReport& report) {
  fs::remove_all(work);
  LogStore store(work / "log", {.id = salvage_id(damaged)});
  const Salvaged found = salvage_frames(damaged, store, first_unwanted, work / "scratch");
  if (const Seq bad = first_unfoldable(store.view()); bad < first_unwanted) return bad;

  const State state = rebuild_caches(store.view());
  report.last_good_seq = state.seq;
  const bool is_whole =
      found.mark && found.highest_seq == state.seq &&
      (found.mark->seq < store.view().base.seq || link_at(store.view(), found.mark->seq) == *found.mark);
  if (!is_whole) append_gap(store, state, found, now, report);
  store.flush();
  return std::nullopt;
}

void replace_log(const DataDirectory& directory, Time now, RepairReport& report) {
  const fs::path work = draft_of(directory.repaired());
  for (std::optional<Seq> limit = kEverything; limit;) limit = build_replacement(directory, work, *limit, now, report);
  report.kept = swap_in(directory, work / "log");
  fs::remove_all(work);
}

}  // namespace

RepairReport repair_log(const fs::path& root, Time now) {
  const DataDirectory directory(root);
  const File lock = directory.lock();
  RepairReport report{.kept = finish_swap(directory)};
  if (report.kept) report.fault = "an earlier repair had not finished";
  try {
    // A writer would take up an empty directory.
    if (directory.read_id().empty()) return report;
    const LogStore store(root, lock);
    const std::vector<std::string> bad_caches = verify_log(store.view()).cache_faults;
    report.last_good_seq = store.head().seq;
    if (!bad_caches.empty()) {
      report.fault = bad_caches.front();
      rebuild_caches(store.view());
    }
    return report;
  } catch (const DamagedLog& damage) {
    report.fault = fmt::format("sequence number {}: {}", damage.first_bad_seq(), damage.cause());
  }
  replace_log(directory, now, report);
  return report;
}

}  // namespace rota
