#include "replay/verify/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/projector/all_apps.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"
#include "replay/log/fold.h"
#include "replay/verify/meter_recount.h"
#include "replay/verify/totals_recount.h"
#include "storage/frame_cursor.h"
#include "storage/index_files.h"
#include "storage/log_files.h"
#include "storage/snapshot_files.h"

namespace rota {
namespace {

// A check costs about as much as the state has entities. This much work is free, and each event pays for one more.
constexpr std::uint64_t kFreeCheckWork = 100'000;

std::uint64_t check_work(const State& state) {
  return state.pods.size() + number_of_apps(state) + state.nodes.size() + state.queues.size();
}

std::vector<std::string> faults_of(const State& state, const TotalsRecount& totals, const MeterRecount& meters,
                                   Seq checked_until) {
  std::vector<std::string> faults = check_invariants(state, checked_until);
  std::ranges::move(totals.differences(state), std::back_inserter(faults));
  if (faults.empty()) faults = meters.differences(state);
  return faults;
}

class Verifier {
 public:
  // It checks after every frame past `sure_until`.
  Verifier(const LogView& view, const VerifyOptions& options, Seq sure_until)
      : view_(view), options_(options), sure_until_(sure_until), snapshots_(list_snapshots(view)) {}

  Verified run() && {
    State& state = result_.state = load_base(view_);
    TotalsRecount totals(state);
    MeterRecount meters(state);
    check(totals, meters, 1);
    FrameCursor cursor(view_, 0);
    while (const StoredFrame* stored = cursor.next()) {
      const Frame frame = decode_stored(view_, *stored);
      if (frame.first_seq != state.seq + 1 && !std::holds_alternative<Gap>(frame.events.front())) {
        throw DamagedLog(view_.name(), state.seq + 1, "events are missing, and no Gap says so");
      }
      meters.before(state, frame);
      apply_stored(view_, state, frame);
      meters.after(state, frame);
      totals.add(frame);
      count(frame);
      if (is_check_due()) {
        check(totals, meters, frame.first_seq);
        ++result_.frames_checked;
      } else {
        unchecked_ = true;
      }
      compare_snapshots();
      if (options_.progress) options_.progress(state.seq);
    }
    check_index();
    return std::move(result_);
  }

 private:
  void count(const Frame& frame) {
    ++result_.frames;
    result_.events += frame.events.size();
    Seq seq = frame.first_seq;
    for (const Event& event : frame.events) {
      if (std::holds_alternative<Gap>(event)) result_.gaps.push_back(seq);
      ++seq;
    }
  }

  bool is_check_due() const {
    const State& state = result_.state;
    return state.seq > sure_until_ || state.seq == view_.head.seq ||
           std::ranges::binary_search(snapshots_, state.seq) ||
           work_done_ + check_work(state) <= kFreeCheckWork + result_.events;
  }

  void check(const TotalsRecount& totals, const MeterRecount& meters, Seq first_seq) {
    const std::vector<std::string> faults = faults_of(result_.state, totals, meters, checked_until_);
    if (!faults.empty()) {
      // The fault may be in a frame that was not checked, and this throws for the first.
      if (unchecked_) Verifier(view_, options_, checked_until_).run();
      throw DamagedLog(view_.name(), first_seq, "after its frame, " + faults.front());
    }
    work_done_ += check_work(result_.state);
    checked_until_ = result_.state.seq;
    unchecked_ = false;
  }

  void compare_snapshots() {
    for (; next_snapshot_ < snapshots_.size() && snapshots_[next_snapshot_] <= result_.state.seq; ++next_snapshot_) {
      const Seq seq = snapshots_[next_snapshot_];
      if (seq <= view_.base.seq) continue;
      try {
        if (std::optional<StoredSnapshot> snapshot = read_snapshot(view_, seq)) compare_snapshot(std::move(*snapshot));
      } catch (const StorageError& error) {
        note_bad_snapshot(seq, error);
      } catch (const InvariantViolation& error) {
        note_bad_snapshot(seq, error);
      }
    }
  }

  void compare_snapshot(StoredSnapshot snapshot) {
    const std::string path = name_log_file(view_, snapshot_path(view_.directory, snapshot.link.seq));
    const std::optional<State> stored = decode_state(std::move(snapshot), path);
    // A backup or archive has the frames before a base that its source had to migrate, and so may know better.
    if (!stored || stored->migrated_at != result_.state.migrated_at) {
      ++result_.snapshots_of_other_folds;
      return;
    }
    if (!have_equal_records(*stored, result_.state)) throw StorageError(path + " differs from the fold");
    ++result_.snapshots;
  }

  void note_bad_snapshot(Seq seq, const std::exception& error) {
    result_.cache_faults.push_back(fmt::format("the snapshot at sequence number {} is bad: {}", seq, error.what()));
  }

  void check_index() {
    for (const Seq seq : within(view_, list_index_segments(view_))) {
      const std::filesystem::path path = index_segment_path(view_.directory, seq);
      try {
        IndexSegment(view_, seq).check();
      } catch (const StorageError& error) {
        if (!has_log_file(view_, path)) continue;
        result_.cache_faults.push_back(fmt::format("the index up to sequence number {} is bad: {}: {}", seq,
                                                   name_log_file(view_, path), error.what()));
      }
    }
  }

  const LogView& view_;
  const VerifyOptions& options_;
  Seq sure_until_;
  std::vector<Seq> snapshots_;
  std::size_t next_snapshot_ = 0;
  std::uint64_t work_done_ = 0;
  Seq checked_until_ = 0;
  bool unchecked_ = false;
  Verified result_;
};

}  // namespace

Verified verify_log(const LogView& view, const VerifyOptions& options) {
  return Verifier(view, options, options.every_frame ? 0 : view.head.seq).run();
}

}  // namespace rota
