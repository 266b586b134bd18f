#include "tools/http/viewed_log.h"

#include "storage/log_view.h"

namespace rota {

ViewedLog::ViewedLog(LogReader log) : log_(std::move(log)), state_(state_at(log_, log_.info().last_seq)) {}

LogReader ViewedLog::reader() const {
  const std::lock_guard lock(log_mutex_);
  return log_;
}

Time ViewedLog::end() const {
  const std::lock_guard lock(log_mutex_);
  return log_.info().last_time.value_or(Time());
}

void ViewedLog::catch_up(std::span<EventListener* const> listeners) {
  LogReader log = reader();
  log.refresh();
  const LogInfo& info = log.info();
  if (info.id != log_.info().id || info.last_seq < state_.seq || info.base_seq > state_.seq) {
    throw InputError(log.view().name() + " no longer continues the log that was opened");
  }
  if (info.last_seq == state_.seq) return;
  FrameStream frames = log.frames_from(state_.seq + 1);
  {
    const std::lock_guard lock(log_mutex_);
    log_ = log;
  }
  while (const std::optional<Frame> frame = frames.next()) {
    const std::unique_lock lock(state_mutex_);
    replay_frame(state_, *frame, listeners);
  }
}

}  // namespace rota
