#include "tools/http/waypoints.h"

#include "engine/projector/codec.h"
#include "replay/log/fold.h"

namespace rota {

State Waypoints::state_at(const LogReader& log, Seq seq) {
  const std::lock_guard lock(mutex_);
  State state = nearest_start(log, seq);
  Seq events = 0;  // After a gap, sequence numbers are no count.
  fold_until(log.view(), state, seq, [&](const Frame& frame) {
    events += frame.events.size();
    if (events < spacing_) return;
    events = 0;
    keep(state);
  });
  return state;
}

State Waypoints::nearest_start(const LogReader& log, Seq seq) const {
  const auto after = snapshots_.upper_bound(seq);
  if (after == snapshots_.begin()) return load_nearest(log.view(), seq);
  const auto& [kept_seq, bytes] = *std::prev(after);
  if (seq - kept_seq > spacing_ || kept_seq < log.info().base_seq) {
    State stored = load_nearest(log.view(), seq);
    if (stored.seq >= kept_seq) return stored;
  }
  return decode_snapshot(bytes);
}

void Waypoints::keep(const State& state) {
  if (snapshots_.contains(state.seq)) return;
  bytes_ += snapshots_.emplace(state.seq, encode_snapshot(state)).first->second.size();
  while (bytes_ > most_bytes_) {
    spacing_ *= 2;
    for (auto each = snapshots_.begin(); each != snapshots_.end();) {
      bytes_ -= each->second.size();
      each = snapshots_.erase(each);
      if (each != snapshots_.end()) ++each;
    }
  }
}

}  // namespace rota
