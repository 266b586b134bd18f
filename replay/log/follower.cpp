#include "replay/log/follower.h"

#include <spdlog/spdlog.h>

#include "replay/log/fold.h"
#include "replay/log/log_writer_parts.h"

namespace rota {

Follower::Follower(LogWriter& writer, std::vector<EventListener*> listeners,
                   std::function<void(std::exception_ptr)> on_failure)
    : writer_(writer), listeners_(std::move(listeners)), on_failure_(std::move(on_failure)) {
  writer_.parts_->needed_after = 0;
  LogReader start = writer_.reader();
  start.shelf().open.expect();
  writer_.on_commit([this] {
    const std::scoped_lock lock(progress_mutex_);
    has_news_ = true;
    news_.notify_one();
  });
  thread_ = std::thread([this, start = std::move(start)]() mutable { run(std::move(start)); });
}

Follower::~Follower() {
  writer_.on_commit({});
  {
    const std::scoped_lock lock(progress_mutex_);
    stopping_ = true;
  }
  news_.notify_one();
  thread_.join();
  writer_.parts_->needed_after = std::numeric_limits<Seq>::max();
}

Seq Follower::lag() const {
  const Seq head = writer_.last_seq();
  const std::scoped_lock lock(progress_mutex_);
  return head - std::min(head, folded_.value_or(0));
}

std::shared_lock<std::shared_mutex> Follower::await_head() const {
  const Seq head = writer_.last_seq();
  {
    std::unique_lock lock(progress_mutex_);
    progress_.wait(lock, [&] { return failure_ || (folded_ && *folded_ >= head); });
  }
  std::shared_lock state_lock(state_mutex_);
  const std::scoped_lock lock(progress_mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return state_lock;
}

void Follower::run(LogReader log) {
  // Readers must learn of a failure before they can see the half-applied frame that it leaves.
  std::unique_lock state_lock(state_mutex_, std::defer_lock);
  chronicle::OpenChapter& chapter = log.shelf().open;
  listeners_.push_back(&chapter);
  try {
    state_ = load_nearest(log.view(), log.info().last_seq);
    chapter.open(state_);
    fold_until(log.view(), state_, log.info().last_seq, {}, &chapter);
    announce_progress();
    for (bool last_round = false; !last_round;) {
      last_round = !await_news();
      if (!log.refresh()) continue;
      FrameStream frames = log.frames_from(state_.seq + 1);
      while (const std::optional<Frame> frame = frames.next()) {
        state_lock.lock();
        replay_frame(state_, *frame, listeners_);
        state_lock.unlock();
        announce_progress();
        // No other thread changes the state, so this needs no lock.
        writer_.snapshot_if_due(state_);
      }
    }
    writer_.snapshot(state_);
  } catch (const std::exception& error) {
    spdlog::error("views and snapshots have stopped: {}", error.what());
    if (on_failure_) on_failure_(std::current_exception());
    const std::scoped_lock lock(progress_mutex_);
    failure_ = std::current_exception();
    progress_.notify_all();
  }
  chapter.close();
}

bool Follower::await_news() {
  std::unique_lock lock(progress_mutex_);
  news_.wait(lock, [this] { return has_news_ || stopping_; });
  has_news_ = false;
  return !stopping_;
}

void Follower::announce_progress() {
  const std::scoped_lock lock(progress_mutex_);
  folded_ = writer_.parts_->needed_after = state_.seq;
  progress_.notify_all();
}

}  // namespace rota
