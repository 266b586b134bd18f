#include "replay/log/commit_pipeline.h"

#include <algorithm>
#include <utility>

namespace rota {

CommitPipeline::~CommitPipeline() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  step_added_.notify_one();
  thread_.join();
}

void CommitPipeline::commit(const Frame& frame) {
  drain();
  run_here([&] { log_.commit(frame); });
}

void CommitPipeline::run_here(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    throw;
  }
}

void CommitPipeline::submit(Frame& frame) {
  if (frame.events.size() < kSmallestHandedOver && is_idle()) return commit(frame);
  {
    std::unique_lock lock(mutex_);
    const auto is_frame = [](const Step& step) { return std::holds_alternative<Frame>(step); };
    step_done_.wait(
        lock, [&] { return failure_ || std::cmp_less(std::ranges::count_if(steps_, is_frame), kMostFramesAhead); });
  }
  Frame taken{frame.first_seq, frame.time, frame.pod_watch_version, std::exchange(frame.events, {})};
  frame.events.reserve(taken.events.size());
  enqueue(std::move(taken));
}

void CommitPipeline::then(std::function<void()> task) {
  if (is_idle()) return run_here(task);
  enqueue(std::move(task));
}

void CommitPipeline::drain() {
  std::unique_lock lock(mutex_);
  step_done_.wait(lock, [this] { return failure_ || steps_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

bool CommitPipeline::is_idle() {
  const std::scoped_lock lock(mutex_);
  return steps_.empty() && !failure_;
}

void CommitPipeline::enqueue(Step step) {
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    steps_.push_back(std::move(step));
  }
  step_added_.notify_one();
}

void CommitPipeline::run() {
  std::unique_lock lock(mutex_);
  std::vector<Event> spent;
  while (!failure_) {
    // The tasks that wait for a frame, and whoever waits for those, need not wait until its events are freed.
    if (!spent.empty() && (steps_.empty() || std::holds_alternative<Frame>(steps_.front()))) {
      lock.unlock();
      spent = std::vector<Event>();
      lock.lock();
    }
    step_added_.wait(lock, [this] { return stopping_ || !steps_.empty(); });
    if (stopping_) return;
    // Adding to a deque moves none of its elements.
    Step& step = steps_.front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      take(step);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    if (Frame* frame = std::get_if<Frame>(&step)) spent = std::move(frame->events);
    steps_.pop_front();
    step_done_.notify_one();
  }
}

void CommitPipeline::take(Step& step) {
  if (const Frame* frame = std::get_if<Frame>(&step)) {
    log_.commit(*frame);
  } else {
    std::exchange(std::get<std::function<void()>>(step), {})();
  }
}

}  // namespace rota
