#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <variant>

#include "engine/journal/ports.h"

namespace rota {

// Commits large frames on a thread of its own, so that the loop decides on while they are encoded and synced. Frames
// and the tasks between them run one at a time, in the order in which they were given. After one of them throws, no
// later one runs, and every call throws the same. One thread calls all methods.
class CommitPipeline : public Log {
 public:
  // A smaller frame is committed by the caller if nothing is ahead of it, which is sooner.
  static constexpr std::size_t kSmallestHandedOver = 256;
  // submit() waits while this many frames are not durable.
  static constexpr std::size_t kMostFramesAhead = 3;

  // The log must outlive it.
  explicit CommitPipeline(Log& log) : log_(log) {}
  // Drops what has not started.
  ~CommitPipeline() override;

  void commit(const Frame& frame) override;
  void submit(Frame& frame) override;
  // Runs the task, on either thread, once every frame so far is durable. Effects must start this way.
  void then(std::function<void()> task);
  // Waits until every frame is durable and every task has run.
  void drain();

 private:
  using Step = std::variant<Frame, std::function<void()>>;

  bool is_idle();
  void run_here(const std::function<void()>& work);
  void enqueue(Step step);
  void run();
  void take(Step& step);

  Log& log_;
  std::mutex mutex_;        // Guards the next three.
  std::deque<Step> steps_;  // The first is under way.
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::condition_variable step_added_;
  std::condition_variable step_done_;
  std::thread thread_;  // Started by the first large frame.
};

}  // namespace rota
