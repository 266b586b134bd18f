#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "tools/http/pacer.h"

namespace rota {

// A few threads with a bounded line of work. They yield the processor to scheduling.
class ReaderPool {
 public:
  // Given the clock of the thread that schedules, it has a Pacer run all work. Destruction waits for the work under
  // way, and drops the rest.
  ReaderPool(std::size_t threads, std::size_t longest_line, ThreadClock scheduler = {});

  // False if the line is full. `work` must not throw.
  bool offer(std::function<void()> work);

 private:
  struct Job {
    std::function<void()> work;
    std::chrono::steady_clock::time_point offered;
  };

  void run(const std::stop_token& stop);

  std::size_t longest_line_;
  ThreadClock scheduler_;
  std::mutex mutex_;
  std::condition_variable_any news_;
  std::deque<Job> line_;
  std::vector<std::jthread> threads_;
};

// Names the calling thread, and lowers its priority.
void become_reader_thread();

}  // namespace rota
