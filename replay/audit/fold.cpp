#include "replay/audit/fold.h"

#include <fmt/core.h>

#include <array>

#include "engine/model/check.h"
#include "engine/queues/scope.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr Seq kEventsBetweenReports = 8192;

}  // namespace

Fold::Fold(const LogReader& log, Seq first, Seq last, Output& output)
    : output_(output),
      state_(log.state_before(first)),
      start_(state_.seq),
      progress_(log.view(), start_, last, output),
      reported_(state_.seq) {
  read(log.frames_from(first));
}

void Fold::read(FrameStream frames) {
  const auto stream = std::make_shared<FrameStream>(std::move(frames));
  frames_ = std::make_unique<ReadAhead>([stream] { return stream->next(); }, [stream] { return stream->link(); });
}

bool Fold::step(std::span<EventListener* const> listeners) {
  frame_ = frames_->next();
  if (frame_ == nullptr) return false;
  for (std::size_t index = 0; tells_of_gaps_ && index < frame_->events.size(); ++index) {
    if (const Gap* gap = std::get_if<Gap>(&frame_->events[index])) output_.gap(frame_->first_seq + index, gap->cause);
  }
  try {
    replay_frame(state_, *frame_, listeners);
  } catch (const InvariantViolation& error) {
    // The rule names what broke it.
    throw StorageError(output_.scope().is_everything()
                           ? printable(error.what())
                           : fmt::format("the frame at sequence number {} breaks a rule", frame_->first_seq));
  }
  if (state_.seq - reported_ >= kEventsBetweenReports) {
    reported_ = state_.seq;
    progress_.reach(state_.seq);
  }
  return true;
}

void Fold::continue_in(const LogReader& log) {
  read(log.frames_from(first_seq_from(log, state_.seq + 1)));
  progress_ = LogProgress(log.view(), start_, log.info().last_seq, output_);
}

Seq first_seq_from(const LogReader& log, const std::optional<Point>& from) {
  const LogInfo& info = log.info();
  if (!from) return info.base_seq + 1;
  if (const Time* time = std::get_if<Time>(&*from)) {
    if (info.base_seq > 0 && *time < info.first_time) fail_outside(info, *from);
    return log.last_seq_before(*time) + 1;
  }
  const Seq seq = std::max<Seq>(std::get<Seq>(*from), 1);
  if (seq <= info.base_seq || seq > info.last_seq + 1) fail_outside(info, *from);
  return seq;
}

}  // namespace rota::audit
