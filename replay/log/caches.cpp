#include "replay/log/caches.h"

#include <algorithm>

#include "engine/projector/codec.h"
#include "engine/projector/compression.h"
#include "replay/log/fold.h"
#include "replay/log/log_reader.h"
#include "replay/log/stored_chapter.h"
#include "replay/log/thinning.h"
#include "storage/frame_cursor.h"
#include "storage/snapshot_files.h"

namespace rota {
namespace {

void write_state(const LogView& view, const Link& link, const State& state) {
  const SplitSnapshot split = split_snapshot(state);
  write_snapshot(view.directory, view.id, link, compress_bytes(split.rest), split.blocks);
}

// With their parts, they get as much as the frames take. But dropping a snapshot frees few parts, and those can
// outweigh the frames that retention has left.
std::uint64_t room_for_snapshots(const DataDirectory& directory) {
  const std::uint64_t frames = bytes_under(directory.frames());
  return frames - std::min(bytes_under(snapshot_parts_folder(directory)), frames - frames / 4);
}

}  // namespace

void Caches::restart_from(const State& state) {
  indexer_ = Indexer(state);
  const std::scoped_lock lock(store_mutex_, entries_mutex_);
  entries_.clear();
  stored_seq_ = state.seq;
}

void Caches::note(const Frame& frame) {
  const std::scoped_lock lock(entries_mutex_);
  indexer_.add_entries(frame, entries_);
}

void Caches::fold_rest(const LogView& view, State& state, const std::function<void()>& after_frame) {
  fold_until(view, state, view.head.seq, [&](const Frame& frame) {
    note(frame);
    after_frame();
  });
  view.require_known_head();
}

std::vector<IndexEntry> Caches::take_entries(Seq until) {
  const std::scoped_lock lock(entries_mutex_);
  const auto later = std::ranges::upper_bound(entries_, until, {}, &IndexEntry::seq);
  std::vector<IndexEntry> taken(later, entries_.end());
  entries_.erase(later, entries_.end());
  taken.swap(entries_);
  return taken;
}

void Caches::store(LogStore& log, const State& state) {
  const std::scoped_lock lock(store_mutex_);
  if (state.seq <= stored_seq_) return;
  const Seq after = stored_seq_.exchange(state.seq);
  std::vector<IndexEntry> entries = take_entries(state.seq);
  const LogView view = log.view();
  if (state.seq <= view.base.seq) return;
  log.raise_format();
  // The index goes first, because a restart indexes only what follows the newest snapshot.
  write_segment(view, after, state, std::move(entries));
  write_state(view, link_at(view, state.seq), state);
  ++stored_count_;
  thin_out(view, state);
}

void Caches::write_segment(const LogView& view, Seq after, const State& state, std::vector<IndexEntry> entries) const {
  const auto write = [&](const chronicle::Chapter& chapter) {
    write_index_segment(view.directory, after, link_at(view, state.seq), std::move(entries),
                        chronicle::sections_to_store(chapter));
  };
  bool is_written = false;
  shelf_->open.turn(state, [&](const chronicle::Chapter& chapter) {
    is_written = chapter.after() <= std::max(after, view.base.seq);
    if (is_written) write(chapter);
  });
  if (is_written) return;
  // No follower has seen all these frames.
  const LogReader log(std::make_shared<const LogView>(view));
  chronicle::Draft draft(log.state_before(after + 1));
  draft.fold(log, state.seq);
  write(draft.chapter);
}

void Caches::replace(LogStore& log, Seq seq, const State& state) {
  const std::scoped_lock lock(store_mutex_);
  const LogView view = log.view();
  log.raise_format();
  if (!std::filesystem::remove(snapshot_path(view.directory, seq))) return;
  write_state(view, link_at(view, state.seq), state);
  ++stored_count_;
}

void Caches::remove_through(const DataDirectory& directory, Seq base) {
  const std::scoped_lock lock(store_mutex_);
  for (const Seq seq : list_snapshots(directory)) {
    if (seq <= base) std::filesystem::remove(snapshot_path(directory, seq));
  }
  remove_unused_parts(directory);
  for (const Seq seq : list_index_segments(directory)) {
    if (seq <= base) std::filesystem::remove(index_segment_path(directory, seq));
  }
}

void Caches::thin_out(const LogView& view, const State& newest) const {
  std::vector<SnapshotSize> snapshots;
  for (const Seq seq : list_snapshots(view.directory)) {
    if (seq <= newest.seq) snapshots.push_back({seq, bytes_under(snapshot_path(view.directory, seq))});
  }
  const LogReader log(std::make_shared<const LogView>(view));
  const std::vector<Seq> kept =
      snapshots_to_keep(snapshots, {.interval = interval_,
                                    .base = view.base.seq,
                                    .old_until = log.last_seq_before(newest.time - kRecentPast),
                                    .room = room_for_snapshots(view.directory)});
  for (const SnapshotSize& snapshot : snapshots) {
    if (!std::ranges::binary_search(kept, snapshot.seq))
      std::filesystem::remove(snapshot_path(view.directory, snapshot.seq));
  }
  remove_unused_parts(view.directory);
}

}  // namespace rota
