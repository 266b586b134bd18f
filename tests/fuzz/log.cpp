#include <map>

#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"
#include "storage/bytes.h"
#include "storage/frame_cursor.h"
#include "tests/fuzz/targets.h"
#include "tests/storage/scratch.h"

namespace rota::fuzz {
namespace {

// The stored log, which has every kind of event.
struct History {
  Seeds records;
  Seeds frames;
  std::map<Seq, std::string> snapshots;  // Of the empty state, and after each frame.
};

History read_history() {
  const Scratch scratch;
  copy_tree("tests/replay/fixture/format-1", scratch / "log");
  FrameCursor cursor(LogView::open(DataDirectory(scratch / "log")), 1);
  State state;
  History history{.snapshots = {{0, encode_snapshot(state)}}};
  while (const StoredFrame* stored = cursor.next()) {
    history.records.emplace_back(stored->record);
    history.frames.emplace_back(stored->payload);
    apply(state, decode_frame(stored->payload));
    history.snapshots[state.seq] = encode_snapshot(state);
  }
  return history;
}

const History& history() {
  static const History kHistory = read_history();
  return kHistory;
}

bool check_record(std::string_view bytes) {
  if (bytes.size() < sizeof(Hash)) {
    require(!parse_frame(bytes), "a record is longer than its hash");
    return false;
  }
  // No fuzzer finds a hash, so it is given the right one.
  std::string sealed(bytes.substr(0, bytes.size() - sizeof(Hash)));
  put_seal(sealed);
  require(sealed == bytes || !parse_frame(bytes), "a record with a wrong hash is refused");
  const std::optional<StoredFrame> frame = parse_frame(sealed);
  if (!frame) return false;
  require(frame->previous_seq < frame->first_seq && frame->first_seq <= frame->end.seq, "sequence numbers rise");
  std::string written;
  chain_frame({.seq = frame->previous_seq, .hash = frame->previous_hash}, frame->first_seq, frame->end.seq,
              frame->end.time, frame->payload, written);
  require(written == sealed, "a record is written as it was read");
  return true;
}

// Whether the invariants hold. Such a state must also survive a restart.
bool check_state(const State& state) {
  if (!check_invariants(state).empty()) return false;
  const std::string bytes = encode_snapshot(state);
  const State restored = decode_snapshot(bytes);
  require(encode_snapshot(restored) == bytes, "a snapshot is written as it was read");
  require(check_invariants(restored).empty(), "a sound state is sound when it is restored");
  return true;
}

bool applies_soundly(State& state, const Frame& frame) {
  try {
    apply(state, frame);
  } catch (const InvariantViolation&) {
    return false;
  }
  return check_state(state);
}

// The frame meets the state that the stored log had at its sequence number.
bool check_frame(std::string_view bytes) {
  const std::optional<Frame> frame = unless_refused([&] { return decode_frame(bytes); });
  if (!frame) return false;
  const std::string written = encode_frame(*frame);
  require(encode_frame(decode_frame(written)) == written, "a frame is written as it was read");
  State state = decode_snapshot(std::prev(history().snapshots.upper_bound(frame->first_seq - 1))->second);
  return applies_soundly(state, *frame);
}

// The state meets the frame that the stored log has next, as at a restart.
bool check_snapshot(std::string_view bytes) {
  std::optional<State> state = unless_refused([&] { return decode_snapshot(bytes); });
  if (!state) return false;
  const bool sound = check_state(*state);
  const auto& [records, frames, snapshots] = history();
  const auto next = static_cast<std::size_t>(std::distance(snapshots.begin(), snapshots.find(state->seq)));
  if (sound && next < frames.size()) applies_soundly(*state, decode_frame(frames[next]));
  return sound;
}

Seeds snapshot_seeds() {
  Seeds seeds;
  for (const auto& [seq, bytes] : history().snapshots) seeds.push_back(bytes);
  return seeds;
}

}  // namespace

std::vector<Target> log_targets() {
  return {{"record", check_record, [] { return history().records; }},
          {"frame", check_frame, [] { return history().frames; }},
          {"snapshot", check_snapshot, snapshot_seeds}};
}

}  // namespace rota::fuzz
