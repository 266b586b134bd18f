#include "replay/log/fold.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "engine/model/check.h"
#include "engine/projector/codec.h"
#include "replay/log/read_ahead.h"
#include "storage/frame_cursor.h"
#include "storage/log_files.h"

namespace rota {
namespace {

// The frames of this many events before a snapshot are checked with it, so that it cannot hide fresh damage.
constexpr Seq kEventsCheckedBeforeSnapshot = 100'000;

void check_frames_before(const LogView& view, Seq seq) {
  FrameCursor cursor(view, seq - std::min(seq, kEventsCheckedBeforeSnapshot));
  while (cursor.next()->end.seq < seq) continue;
}

// Throws OtherRelease, or StorageError naming `path`.
State decode_sealed(const std::function<State()>& decode, const Link& link, const std::filesystem::path& path) {
  try {
    State state = decode();
    ROTA_CHECK(state.seq == link.seq, "it holds the state of another sequence number");
    return state;
  } catch (const OtherRelease&) {
    throw;
  } catch (const InputError& error) {
    throw StorageError(fmt::format("{} cannot be decoded: {}", path.string(), error.what()));
  } catch (const InvariantViolation& error) {
    throw StorageError(fmt::format("{} holds an impossible state: {}", path.string(), error.what()));
  }
}

}  // namespace

Frame decode_stored(const LogView& view, const StoredFrame& stored) {
  try {
    Frame frame = decode_frame(stored.payload);
    if (frame.first_seq != stored.first_seq || last_seq(frame) != stored.end.seq || frame.time != time_of(stored.end)) {
      throw InputError("it disagrees with its header");
    }
    return frame;
  } catch (const OtherRelease& error) {
    // It matches its hash, so these are the bytes that were written.
    throw NewerLog(view.name(), fmt::format("has a frame of a newer release at sequence number {} ({})",
                                            stored.first_seq, error.what()));
  } catch (const InputError& error) {
    throw DamagedLog(view.name(), stored.first_seq, fmt::format("its frame cannot be decoded: {}", error.what()));
  }
}

void apply_stored(const LogView& view, State& state, const Frame& frame, EventListener* listener) {
  try {
    replay_frame(state, frame, {&listener, listener != nullptr ? 1U : 0U});
  } catch (const InvariantViolation& error) {
    throw DamagedLog(view.name(), frame.first_seq, error.what());
  }
}

std::optional<State> decode_state(StoredSnapshot snapshot, const std::filesystem::path& path) {
  try {
    return decode_sealed([&] { return decode_snapshot(snapshot.state, std::move(snapshot.parts)); }, snapshot.link,
                         path);
  } catch (const OtherRelease&) {
    return std::nullopt;
  }
}

State load_base(const LogView& view) {
  if (view.base.seq == 0) return {};
  try {
    const SealedFile file = read_base(view);
    return decode_sealed([&] { return decode_base(file.payload()); }, view.base, name_base(view));
  } catch (const OtherRelease& error) {
    throw NewerLog(view.name(), fmt::format("has a base of a newer release ({})", error.what()));
  } catch (const StorageError& error) {
    throw DamagedLog(view.name(), 1, error.what());
  }
}

State load_nearest(const LogView& view, Seq seq, SkippedSnapshots* skipped) {
  const std::vector<Seq> snapshots = list_snapshots(view);
  for (const Seq candidate : std::views::reverse(snapshots)) {
    if (candidate > seq || candidate <= view.base.seq) continue;
    std::optional<State> state;
    try {
      std::optional<StoredSnapshot> snapshot = read_snapshot(view, candidate);
      if (!snapshot) continue;
      state = decode_state(std::move(*snapshot), name_log_file(view, snapshot_path(view.directory, candidate)));
      if (!state && skipped != nullptr) skipped->of_other_folds.push_back(candidate);
    } catch (const StorageError& error) {
      // The frames may be to blame.
      check_frames_before(view, candidate);
      spdlog::warn("{}; replaying the log instead", error.what());
      if (skipped != nullptr) skipped->bad.push_back(candidate);
    }
    if (!state) continue;
    check_frames_before(view, candidate);
    return std::move(*state);
  }
  return load_base(view);
}

void fold_until(const LogView& view, State& state, Seq seq, const std::function<void(const Frame&)>& after_frame,
                EventListener* listener) {
  FrameCursor cursor(view, state.seq + 1);
  ReadAhead frames([&view, &cursor, seq, reached = state.seq]() mutable -> std::optional<Frame> {
    if (reached >= seq) return std::nullopt;
    const StoredFrame& stored = *cursor.next();
    reached = stored.end.seq;
    return decode_stored(view, stored);
  });
  while (const Frame* frame = frames.next()) {
    apply_stored(view, state, *frame, listener);
    if (after_frame) after_frame(*frame);
  }
}

}  // namespace rota
