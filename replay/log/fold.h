#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/projector/state.h"
#include "replay/log/event_listener.h"
#include "storage/log_view.h"
#include "storage/snapshot_files.h"

// From stored bytes to frames and states, with every fault in them turned into a DamagedLog, and all that only a later
// release can read into a NewerLog.

namespace rota {

inline Time time_of(const Link& link) { return Time(Duration(link.time)); }

Frame decode_stored(const LogView& view, const StoredFrame& stored);
void apply_stored(const LogView& view, State& state, const Frame& frame, EventListener* listener = nullptr);

// A snapshot's state. Unset if another fold made it. Throws StorageError, naming `path`.
std::optional<State> decode_state(StoredSnapshot snapshot, const std::filesystem::path& path);

// The state that the log's first frame applies to. A base of an older fold is migrated, in memory only.
State load_base(const LogView& view);

// Newest first.
struct SkippedSnapshots {
  std::vector<Seq> bad;
  std::vector<Seq> of_other_folds;
};

// The newest good snapshot of this fold at or before `seq`, or else the base. It warns of each bad one.
State load_nearest(const LogView& view, Seq seq, SkippedSnapshots* skipped = nullptr);

// Applies the frames after the state, up to the one that ends at `seq`.
void fold_until(const LogView& view, State& state, Seq seq, const std::function<void(const Frame&)>& after_frame = {},
                EventListener* listener = nullptr);

}  // namespace rota
