#pragma once

#include <array>
#include <span>

#include "replay/audit/log_progress.h"
#include "replay/log/follower.h"
#include "replay/log/log_reader.h"
#include "replay/log/read_ahead.h"
#include "replay/report_io/output.h"

namespace rota::audit {

// Rebuilds the state a frame at a time, for a report that looks at it between events.
class Fold {
 public:
  // Stands just before the frame that holds `first`. `last` only scales the progress. `output` must outlive it.
  Fold(const LogReader& log, Seq first, Seq last, Output& output);

  const State& state() const { return state_; }

  // Only while it is being applied.
  const Frame& frame() const { return *frame_; }
  // The end of the frame that is being applied, or else of the last that was.
  const Link& link() const { return frames_->link(); }

  // Applies the next frame. Returns false at the head. After a DamagedLog, the state is that of the last intact frame.
  // Any other StorageError leaves it unusable.
  bool step(EventListener& listener) { return step(std::array{&listener}); }
  bool step(std::span<EventListener* const> listeners);

  // Later gaps do not concern the report.
  void pass_gaps_in_silence() { tells_of_gaps_ = false; }

  // Carries on in `log`, a later look at the same log. Throws PointOutsideLog if retention has overtaken the fold.
  void continue_in(const LogReader& log);

 private:
  void read(FrameStream frames);

  Output& output_;
  State state_;
  std::unique_ptr<ReadAhead> frames_;
  const Frame* frame_ = nullptr;
  Seq start_;
  LogProgress progress_;
  Seq reported_;
  bool tells_of_gaps_ = true;
};

// The first sequence number at or after `from`, or the log's first without one. It may be one past the head, where a
// reader that has seen everything resumes. Throws PointOutsideLog if it is later still, or if retention has dropped
// events from there on.
Seq first_seq_from(const LogReader& log, const std::optional<Point>& from);

}  // namespace rota::audit
